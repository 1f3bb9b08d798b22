package duppy.api.internal.ranked;

import duppy.api.Cancelled;
import duppy.api.Execution;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.queue.Among;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Loan;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.EngineThread;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.runtime.Waiting;
import duppy.api.internal.support.Handles;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Events;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The priority of one virtual thread. It takes the place of that thread's continuation, so the JDK
 * hands it over with each wake-up, and the thread finds it without a thread-local.
 */
final class RankedThread extends IndexedSet.Member
    implements Runnable, Parkable, Thread.UncaughtExceptionHandler {
  private static final VarHandle PENDING =
      Handles.field(MethodHandles.lookup(), "pending", Stretch.class);

  /** A thread that yields this often in a row may be waiting for less urgent work. */
  private static final int YIELDS_PER_LOAN = 4;

  /** A sleep this short may be over before its worker looks for other work, and so is a yield. */
  private static final long YIELD_NANOS = 100 * Nanos.MICRO;

  final RankedThreads owner;
  final Thread thread;
  private final Runnable continuation;

  /** The stretch that will mount the thread next. Whoever clears it must see to that. */
  private volatile @Nullable Stretch pending;

  private volatile @Nullable Wait wait;
  private volatile @Nullable Regions regions;
  private volatile byte inheritedRank = PriorityLevel.RANKS;

  // Written by the thread or for its wake-up, and published by the JDK's state of the thread.
  private Object priority;
  private PriorityLevel level;
  private boolean started;
  private boolean blocking;
  private boolean unlocked;
  private boolean sleptBriefly;
  private byte yields;

  private RankedThread(Thread thread, RankedThreads owner, Object priority, PriorityLevel level) {
    this.thread = thread;
    this.owner = owner;
    this.priority = priority;
    this.level = level;
    continuation = Objects.requireNonNull(VirtualThreads.continuationOf(thread));
  }

  /** Ranks a thread that has not run yet. */
  static RankedThread adopt(
      Thread thread, RankedThreads owner, Object priority, PriorityLevel level) {
    RankedThread ranked = new RankedThread(thread, owner, priority, level);
    VirtualThreads.replaceContinuation(thread, ranked);
    if (thread.getUncaughtExceptionHandler() instanceof ThreadGroup) {
      thread.setUncaughtExceptionHandler(ranked);
    }
    return ranked;
  }

  /** Mounts the thread, if it can go on. */
  @Override
  public void run() {
    continuation.run();
  }

  /** Queues a stretch. The JDK may ask twice for one wake-up, and even while the thread runs. */
  void wake() {
    Stretch replaced;
    Stretch next;
    int inherited = inheritedRank;
    do {
      replaced = pending;
      PriorityLevel ownLevel = level;
      if (replaced != null && replaced.ownLevel.equals(ownLevel)) {
        return;
      }
      PriorityLevel queuedAt = owner.inheritance.levelOfWoken(thread, ownLevel).raisedTo(inherited);
      next = new Stretch(this, priority, ownLevel, queuedAt, started);
    } while (!replace(replaced, next));
    boolean queued = false;
    try {
      if (!started) {
        started = true;
        owner.listOf(level).add(this);
        owner.tasks.admission().count(level);
      }
      noteWaker(next);
      owner.enqueue(next);
      queued = true;
    } finally {
      if (!queued) {
        // The JDK tries again when memory was short, and must not find this pending.
        replace(next, null);
      }
    }
    // Look after queueing. Pairs with inherit, which sets the rank and then looks in the queue.
    if (inheritedRank != inherited) {
      moveToInheritedRank(next);
    }
  }

  /** A wake-up that comes from a carrier, just after a stretch, is a yield or the end of a join. */
  private void noteWaker(Stretch next) {
    Runner runner = Thread.currentThread() instanceof EngineThread ? Runner.current() : null;
    Stretch ended = runner != null && runner.running() instanceof Stretch each ? each : null;
    if (runner != null && runner.worker != null && ended != null) {
      runner.worker.sliceEnded();
    }
    boolean yielded = sleptBriefly || (ended != null && equals(ended.owner));
    sleptBriefly = false;
    if (!yielded) {
      yields = 0;
    } else if (++yields >= YIELDS_PER_LOAN) {
      yields = 0;
      owner.ready.loans.lendOnce(
          new Loan(next.level.urgency, Among.ALL_JOBS, Long.MAX_VALUE, next::isPending));
    }
  }

  void noteTimeout(long delayNanos) {
    sleptBriefly = delayNanos < YIELD_NANOS;
  }

  @Override
  public int inheritedRank() {
    return inheritedRank;
  }

  @Override
  public void inherit(int rank) {
    inheritedRank = (byte) rank;
    Stretch ready = pending;
    if (ready != null) {
      moveToInheritedRank(ready);
    }
    Wait awaited = wait;
    if (awaited != null) {
      awaited.lendRank(rank);
    }
  }

  private void moveToInheritedRank(Stretch ready) {
    // A spare may have put an Immediate one in the ready queue, which has no list for its level.
    if (ready.ownLevel.execution != Execution.IMMEDIATE) {
      owner.tasks.dispatcher().move(ready, () -> ready.ownLevel.raisedTo(inheritedRank));
    }
  }

  @Nullable Stretch pending() {
    return pending;
  }

  boolean replace(@Nullable Stretch expected, @Nullable Stretch next) {
    return PENDING.compareAndSet(this, expected, next);
  }

  /** Called by the carrier. The thread may be running elsewhere by now. */
  void afterStretch() {
    if (thread.isAlive()) {
      owner.inheritance.noteUnmounted(this);
    } else if (owner.listOf(level).remove(this)) {
      owner.tasks.admission().release(level);
      owner.inheritance.noteEnded(this);
    }
  }

  /** For a stop: ends its wait in Duppy, and gives its wake-up to the JDK. */
  void release() {
    Wait awaited = wait;
    if (awaited != null) {
      awaited.abort();
    }
    Stretch ready = pending;
    if (ready != null) {
      ready.drop();
    }
  }

  void visitIfWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    Thread.State state = thread.getState();
    if (state != Thread.State.RUNNABLE
        && state != Thread.State.TERMINATED
        && VirtualThreads.carrierOf(thread) == null) {
      Stretch next = new Stretch(this, priority, level, level, true);
      visitor.accept(next, () -> Waiting.of("thread", next.threadName(), describeWait(), thread));
    }
  }

  private @Nullable Object describeWait() {
    Wait awaited = wait;
    Object blocker = LockSupport.getBlocker(thread);
    if (awaited != null) {
      return awaited;
    }
    if (blocker != null) {
      return "a " + blocker.getClass().getName();
    }
    return thread.getState() == Thread.State.BLOCKED ? "a monitor" : null;
  }

  @Override
  public void uncaughtException(Thread failed, Throwable failure) {
    if (!(failure instanceof Cancelled && failed.isInterrupted())) {
      owner.tasks.failures().report(priority, failure);
    }
  }

  @Override
  public Wait newWait(Waits waits, PriorityLevel nextLevel) {
    return waits.unparkingCaller(nextLevel);
  }

  @Override
  public void park(@Nullable Wait awaited, Object nextPriority, PriorityLevel nextLevel) {
    Runnable parkEnded = owner.tracer.parkBegan(priority, awaited);
    if (nextLevel.urgency != level.urgency) {
      owner.move(this, level, nextLevel);
    }
    Admission.move(level, nextLevel);
    priority = nextPriority;
    level = nextLevel;
    Job before = runningStretch();
    if (awaited != null) {
      waitOut(awaited);
    }
    if (Objects.equals(before, runningStretch())) {
      // Every park goes through the queue, as a computation's does, and none counts as a yield.
      yields = 0;
      Thread.yield();
    }
    parkEnded.run();
  }

  private static @Nullable Job runningStretch() {
    Runner runner = Runner.current();
    return runner == null ? null : runner.running();
  }

  private void waitOut(Wait awaited) {
    boolean interrupted = false;
    // Publish before looking. Pairs with a stop, a cancel or a shield's end, which then reads the
    // wait.
    wait = awaited;
    try {
      awaited.lendRank(inheritedRank);
      if (!awaited.hasEnded()) {
        awaited.arm();
      }
      while (!awaited.hasEnded()) {
        Regions entered = regions;
        if (entered != null && cause() != Cause.NONE) {
          deliverCancel();
        }
        // A wait for a call that has begun outlasts an abort, so the flag must not stay set.
        interrupted |= Thread.interrupted();
        if ((interrupted && (entered == null || !entered.isShielded())) || owner.state.isClosed()) {
          awaited.abort();
        }
        if (!awaited.hasEnded()) {
          // A cell shows as what it is, a result that another thread may owe.
          Object blocker = awaited.blocker();
          LockSupport.park(blocker instanceof Events.Filled filled ? filled.cell() : blocker);
        }
      }
    } finally {
      wait = null;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public boolean mustUnwind() {
    return (!blocking && owner.state.isClosed()) || cause() != Cause.NONE;
  }

  @Override
  public Cancelled cancellation() {
    Cause cause = cause();
    if (cause == Cause.TIMEOUT || (cause == Cause.CANCEL && !thread.isInterrupted())) {
      return Regions.cancellation(cause);
    }
    return new Cancelled(
        thread.isInterrupted() ? "The thread was interrupted." : "The scheduler stopped.");
  }

  @Override
  public Cause ownCause() {
    return !blocking && thread.isInterrupted() ? Cause.CANCEL : Cause.NONE;
  }

  @Override
  public boolean isCancelledByInterrupt() {
    return true;
  }

  @Override
  public @Nullable Regions regions() {
    return regions;
  }

  @Override
  public Regions openRegions() {
    Regions known = regions;
    if (known == null) {
      regions = known = new Regions(this, true);
    }
    return known;
  }

  @Override
  public @Nullable Wait currentWait() {
    return wait;
  }

  @Override
  public void setCurrentWait(@Nullable Wait awaited) {
    wait = awaited;
  }

  /** While it waits it keeps its interrupt to itself, and so must look again. */
  @Override
  public void shieldFell() {
    if (wait != null) {
      LockSupport.unpark(thread);
    }
  }

  @Override
  public Tasks tasks() {
    return owner.tasks;
  }

  @Override
  public Object priority() {
    return priority;
  }

  @Override
  public PriorityLevel level() {
    return level;
  }

  @Override
  public boolean isFinished() {
    return false;
  }

  @Override
  public boolean isBlocking() {
    return blocking;
  }

  @Override
  public void setBlocking(boolean blocking) {
    this.blocking = blocking;
  }

  boolean isUnlocked() {
    return unlocked;
  }

  @Override
  public void noteUnlocked() {
    unlocked = true;
  }

  @Override
  public void relock() {
    unlocked = false;
    // The hook may block, and must return on the same runner.
    try (var _ = VirtualThreads.pin()) {
      Runner runner = Runner.current();
      if (runner != null) {
        runner.relock();
      }
    }
  }
}
