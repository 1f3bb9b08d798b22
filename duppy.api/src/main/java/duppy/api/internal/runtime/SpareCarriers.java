package duppy.api.internal.runtime;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.WaitKind;
import duppy.api.internal.queue.Among;
import duppy.api.internal.queue.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.SpinLock;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps ranked threads going while the jobs that hold a worker, or every slot, may be waiting for
 * one of them. The event thread watches, and starts a {@link SpareCarrier} in their place.
 */
public final class SpareCarriers implements Housekeeping {
  /** As many as the JDK's scheduler may have. */
  private static final int MOST_SPARES = 256;

  private static final long BLOCKED_NANOS = Nanos.MILLI;

  /** A job that spins, or waits for a class to be initialized, never shows as blocked. */
  private static final long STUCK_NANOS = Nanos.SECOND;

  /** What a spare may run without a slot. */
  record StuckSlots(Among among, long ranks) {}

  final Platform platform;
  final RunState state;
  final Partitions partitions;
  final ReadyQueue ready;
  final BlockingPool blockingPool;
  final Dispatcher dispatcher;
  final Set<SpareCarrier> active = ConcurrentHashMap.newKeySet();

  /** Null unless every holder of the budget's slots, or of a band's, is stuck. */
  volatile @Nullable StuckSlots stuckSlots;

  private final Workers workers;
  private final ThreadRegistry threads;
  private final OnDemandPool pool;
  private final BooleanSupplier hasRankedThreads;
  private boolean mayTakeStacks;

  public SpareCarriers(
      Platform platform,
      RunState state,
      Partitions partitions,
      ReadyQueue ready,
      BlockingPool blockingPool,
      Dispatcher dispatcher,
      Workers workers,
      ThreadRegistry threads,
      OnDemandPool pool,
      BooleanSupplier hasRankedThreads) {
    this.platform = platform;
    this.state = state;
    this.partitions = partitions;
    this.ready = ready;
    this.blockingPool = blockingPool;
    this.dispatcher = dispatcher;
    this.workers = workers;
    this.threads = threads;
    this.pool = pool;
    this.hasRankedThreads = hasRankedThreads;
  }

  /** Taking a stack stops its thread, so that is done in few rounds. */
  @Override
  public void keep(long nowNanos) {
    mayTakeStacks = true;
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    if (!hasRankedThreads.getAsBoolean()) {
      stuckSlots = null;
      return;
    }
    for (Worker worker : workers.all()) {
      Runner runner = worker.thread.runner;
      long age = runner.observe(nowNanos);
      if (age >= BLOCKED_NANOS && (worker.batch.rest != null || workers.hasWork())) {
        boolean waits = isWaiting(runner);
        if ((waits || isHeldUnseen(runner, age)) && needsSpare(worker, nowNanos)) {
          start(new SpareCarrier(this, worker, waits));
        }
      }
    }
    stuckSlots = findStuckSlots(nowNanos);
    if (stuckSlots != null && needsSpare(null, nowNanos)) {
      start(new SpareCarrier(this, null, false));
    }
    mayTakeStacks = false;
  }

  @Override
  public boolean needsEveryRound() {
    return ready.ranksWaitingForSlots() != 0 && hasRankedThreads.getAsBoolean();
  }

  /** Returns whether the runner's thread is parked or blocked, other than for want of work. */
  static boolean isWaiting(Runner runner) {
    Job job = runner.running();
    if (job == null) {
      return WaitKind.of(runner.thread) == WaitKind.LOCK
          || (runner.worker != null && runner.worker.isBorrowed());
    }
    Thread thread = job instanceof ThreadJob ? runner.thread : runner.threadOf(job);
    // The holder of a spin lock has only lost its core.
    return thread.getState() != Thread.State.RUNNABLE
        && !(LockSupport.getBlocker(runner.threadOf(job)) instanceof SpinLock);
  }

  /** Returns whether a job that shows as runnable may be waiting all the same. */
  private boolean isHeldUnseen(Runner runner, long ageNanos) {
    Job job = runner.running();
    if (job == null || ageNanos < BLOCKED_NANOS) {
      return false;
    }
    return ageNanos >= STUCK_NANOS || (mayTakeStacks && isInSystemCall(runner.threadOf(job)));
  }

  private static boolean isInSystemCall(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0
        && stack[0].isNativeMethod()
        && Stream.of("sun.nio.", "java.io.").anyMatch(stack[0].getClassName()::startsWith);
  }

  private @Nullable StuckSlots findStuckSlots(long nowNanos) {
    if (ready.isStarvedOfSlots()) {
      return ifStuck(-1L, ready.slotsInUse(), nowNanos);
    }
    long waiting = ready.ranksWaitingForSlots();
    for (BandAccount band : partitions.bands.all()) {
      long ranks = band.limits.ranks();
      StuckSlots stuck =
          (waiting & ranks) == 0 ? null : ifStuck(ranks, band.limits.slots(), nowNanos);
      if (stuck != null) {
        return stuck;
      }
    }
    return null;
  }

  /**
   * Returns null unless every holder is stuck. Slots are meant for blocking, so only a lock wait
   * counts at once; and for long work, so a ranked thread that computes never counts.
   */
  private @Nullable StuckSlots ifStuck(long ranks, int slots, long nowNanos) {
    boolean allStuck = true;
    int tasks = 0;
    int holders = 0;
    for (Runner runner : threads.runners()) {
      Job job = runner.role == Platform.Role.AUXILIARY ? runner.running() : null;
      if (job != null && (ranks & 1L << job.level.rank) != 0) {
        holders++;
        tasks += job instanceof ThreadJob ? 0 : 1;
        long age = runner.observe(nowNanos);
        allStuck = allStuck && isStuck(runner, job, age);
      }
    }
    if (!allStuck || holders == 0 || holders < slots) {
      return null;
    }
    return new StuckSlots(tasks == 0 ? Among.ALL_JOBS : Among.THREADS, ranks);
  }

  private boolean isStuck(Runner holder, Job job, long ageNanos) {
    Thread thread = holder.threadOf(job);
    if (ageNanos < STUCK_NANOS) {
      return ageNanos >= BLOCKED_NANOS && WaitKind.of(thread) == WaitKind.LOCK;
    }
    return !(job instanceof ThreadJob)
        || isWaiting(holder)
        || (mayTakeStacks ? isInSystemCall(thread) : stuckSlots != null);
  }

  /** Returns whether every spare for that worker, or for the budget, is held up itself. */
  private boolean needsSpare(@Nullable Worker worker, long nowNanos) {
    for (SpareCarrier spare : active) {
      if (Objects.equals(spare.worker, worker)) {
        Runner runner = spare.runner;
        long age = runner == null ? 0 : runner.observe(nowNanos);
        if (runner == null
            || age < BLOCKED_NANOS
            || !(isWaiting(runner) || isHeldUnseen(runner, age))) {
          return false;
        }
      }
    }
    return active.size() < MOST_SPARES;
  }

  private void start(SpareCarrier spare) {
    active.add(spare);
    boolean started = false;
    try {
      pool.execute(spare);
      started = true;
    } finally {
      if (!started) {
        active.remove(spare);
      }
    }
  }
}
