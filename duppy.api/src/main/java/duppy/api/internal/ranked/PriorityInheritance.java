package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.platform.WaitKind;
import duppy.api.internal.queue.Among;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Loan;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runtime.Dispatcher;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.runtime.ThreadRegistry;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timers;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lends the rank of a waiting thread to the less urgent work that it may be waiting for. The JDK
 * shows what a thread waits on, but not for whom, so how much is lent follows how sure that is.
 *
 * <p>The event thread looks for waiters, and only while some job has been left ready.
 */
final class PriorityInheritance {
  /** A job that has been ready this long is starved, and may borrow on weak evidence. */
  private static final long STARVED_NANOS = 100 * Nanos.MILLI;

  /** After a loan on weak evidence, the next waits this many times as long as its job has run. */
  private static final int PAUSE_FACTOR = 4;

  private static final int WAITERS_PER_ROUND = 128;
  private static final int WOKEN_PER_ROUND = 512;

  private record Waiter(Thread thread, int urgency, WaitKind kind, @Nullable Object blocker) {
    @SuppressWarnings("ReferenceEquality")
    boolean stillWaits() {
      return WaitKind.of(thread) == kind && LockSupport.getBlocker(thread) == blocker;
    }

    /** A monitor shows no blocker, so any thread that was woken for one may be ahead. */
    @SuppressWarnings("ReferenceEquality")
    boolean isBehind(Thread woken) {
      return blocker == null
          ? VirtualThreads.isUnblocked(woken)
          : LockSupport.getBlocker(woken) == blocker;
    }
  }

  private final ReadyQueue ready;
  private final Dispatcher dispatcher;
  private final ThreadRegistry threads;
  private final List<IndexedSet<RankedThread>> byUrgency;

  /** For each urgency with too many threads to search in one round, its latest lock waiter. */
  private final AtomicReferenceArray<@Nullable RankedThread> latestLockWaiter =
      new AtomicReferenceArray<>(Timers.URGENCIES);

  /** A waiter behind a line of less urgent threads, each of which wakes the next. */
  private volatile @Nullable Waiter lastInLine;

  // Used by the event thread alone.
  private final IdentityHashMap<Object, Waiter> byBlocker = new IdentityHashMap<>();
  private @Nullable Waiter lockWaiter;
  private @Nullable Waiter anyWaiter;
  private long lastRoundMark;
  private long agingMark;
  private long starvedMark;
  private long agingSinceNanos;
  private long lentAtNanos;
  private long pausedUntilNanos = Long.MIN_VALUE;

  PriorityInheritance(
      ReadyQueue ready,
      Dispatcher dispatcher,
      ThreadRegistry threads,
      List<IndexedSet<RankedThread>> byUrgency) {
    this.ready = ready;
    this.dispatcher = dispatcher;
    this.threads = threads;
    this.byUrgency = byUrgency;
  }

  /** Returns the level at which to queue a thread that has just been woken. */
  @SuppressWarnings("ReferenceEquality")
  PriorityLevel levelOfWoken(Thread thread, PriorityLevel own) {
    Waiter waiter = lastInLine;
    return waiter != null
            && waiter.urgency < own.urgency
            && LockSupport.getBlocker(thread) == waiter.blocker
            && waiter.stillWaits()
        ? borrowed(own, waiter)
        : own;
  }

  void noteEnded(RankedThread ranked) {
    if (ranked.equals(latestLockWaiter.get(ranked.level().urgency))) {
      latestLockWaiter.set(ranked.level().urgency, null);
    }
  }

  void noteUnmounted(RankedThread ranked) {
    int urgency = ranked.level().urgency;
    if (byUrgency.get(urgency).size() > WAITERS_PER_ROUND
        && WaitKind.of(ranked.thread) == WaitKind.LOCK) {
      latestLockWaiter.set(urgency, ranked);
    }
  }

  void round(long nowNanos) {
    long leftMark = lastRoundMark;
    lastRoundMark = ready.mark();
    boolean aged = nowNanos - agingSinceNanos >= STARVED_NANOS;
    if (aged) {
      starvedMark = agingMark;
      agingMark = lastRoundMark;
      agingSinceNanos = nowNanos;
    }
    lockWaiter = ifStillWaiting(lockWaiter);
    anyWaiter = ifStillWaiting(anyWaiter);
    if (lastInLine != null) {
      lastInLine = ifStillWaiting(lastInLine);
    }
    int leastStarved = ready.leastUrgent(Among.ALL_JOBS, starvedMark);
    int leastLeft = Math.max(leastStarved, ready.leastUrgent(Among.WOKEN_THREADS, leftMark));
    if (leastLeft > 0) {
      findWaiters(leastLeft, aged ? leastStarved : 0);
      promoteNextInLine(leftMark);
    }
    if (lockWaiter != null) {
      passBacklog(lockWaiter, leftMark);
    }
    // The holder of a lock has run before, and the oldest is the likeliest to be it.
    ready.loans.keepLending(
        lockWaiter == null
            ? null
            : new Loan(
                lockWaiter.urgency, Among.WOKEN_THREADS, Long.MAX_VALUE, lockWaiter::stillWaits));
    lendToStarved(nowNanos, leastStarved);
  }

  /**
   * Any job may owe a result, or be what the holder waits for. With a loan in each round, jobs that
   * outlast a round would take all of the workers' time, so a pause follows those.
   */
  private void lendToStarved(long nowNanos, int leastStarved) {
    Runner busy = runnerOfBorrower();
    if (busy != null) {
      long ranNanos = Math.max(busy.observe(nowNanos), nowNanos - lentAtNanos);
      pausedUntilNanos = nowNanos + Math.min(STARVED_NANOS, PAUSE_FACTOR * ranNanos);
    }
    Waiter waiter = anyWaiter;
    if (waiter == null || waiter.urgency >= leastStarved) {
      return;
    }
    if (busy == null && nowNanos >= pausedUntilNanos) {
      lendOnce(waiter, nowNanos, waiter::stillWaits);
    } else if (busy != null && nowNanos - lentAtNanos >= STARVED_NANOS) {
      // The borrower may itself wait for the next one. If it ends instead, the pause holds.
      lendOnce(waiter, nowNanos, () -> waiter.stillWaits() && runsBorrower(busy));
    }
  }

  private void lendOnce(Waiter waiter, long nowNanos, BooleanSupplier isWanted) {
    lentAtNanos = nowNanos;
    ready.loans.lendOnce(new Loan(waiter.urgency, Among.ALL_JOBS, starvedMark, isWanted));
  }

  /** Returns where the last borrower runs, if it holds a worker, or a slot that others wait for. */
  private @Nullable Runner runnerOfBorrower() {
    for (Runner runner : threads.runners()) {
      if (runsBorrower(runner) && (runner.worker != null || ready.ranksWaitingForSlots() != 0)) {
        return runner;
      }
    }
    return null;
  }

  private boolean runsBorrower(Runner runner) {
    Job job = runner.outerJob();
    return job != null && ready.loans.isSingleBorrower(job);
  }

  /**
   * Looks at what is more urgent than {@code leastLeft}, and probes what is above {@code
   * probeAbove}.
   */
  private void findWaiters(int leastLeft, int probeAbove) {
    for (Runner runner : threads.runners()) {
      Job job = runner.running();
      if (job != null && job.level.urgency < leastLeft) {
        consider(runner.threadOf(job), job.level.urgency, false);
      }
    }
    for (int each = 0; each < leastLeft; each++) {
      int urgency = each;
      if (byUrgency.get(urgency).size() > 0) {
        Consumer<RankedThread> visitor =
            ranked -> consider(ranked.thread, urgency, urgency < probeAbove);
        RankedThread latest = latestLockWaiter.getAndSet(urgency, null);
        if (latest != null && latest.level().urgency == urgency) {
          visitor.accept(latest);
        }
        byUrgency.get(urgency).sample(WAITERS_PER_ROUND, visitor);
      }
    }
  }

  private void consider(Thread thread, int urgency, boolean probe) {
    WaitKind kind = WaitKind.of(thread);
    if (kind == WaitKind.NONE) {
      return;
    }
    Waiter waiter = new Waiter(thread, urgency, kind, LockSupport.getBlocker(thread));
    if (waiter.blocker != null) {
      byBlocker.put(waiter.blocker, moreUrgent(byBlocker.get(waiter.blocker), waiter));
    }
    if (kind == WaitKind.LOCK) {
      lockWaiter = moreUrgent(lockWaiter, waiter);
    }
    if (kind != WaitKind.IDLE) {
      anyWaiter = moreUrgent(anyWaiter, waiter);
    } else if (probe && waiter.blocker instanceof Condition) {
      // One that was signalled waits for the lock, but shows that only after a spurious wake-up.
      LockSupport.unpark(thread);
    }
  }

  /** A thread that was woken from a waiter's own blocker must run before that waiter is woken. */
  private void promoteNextInLine(long leftMark) {
    if (byBlocker.isEmpty()) {
      return;
    }
    try {
      for (ThreadJob job : ready.wokenThreads(leftMark, WOKEN_PER_ROUND)) {
        Waiter waiter = byBlocker.get(LockSupport.getBlocker(job.thread));
        if (waiter != null
            && borrowed(job.level, waiter).urgency < job.level.urgency
            && (waiter.kind != WaitKind.IDLE || job.order < starvedMark)) {
          if (waiter.kind != WaitKind.IDLE) {
            lastInLine = waiter;
          }
          dispatcher.move(job, () -> borrowed(job.level, waiter));
        }
      }
    } finally {
      byBlocker.clear();
    }
  }

  /**
   * Raises the thread that is next for a lock above the backlog of the waiter's own rank. Left in
   * it, that thread keeps the waiter's loan standing, whose borrowers make the backlog grow.
   */
  private void passBacklog(Waiter waiter, long leftMark) {
    for (ThreadJob job : ready.wokenThreads(leftMark, WOKEN_PER_ROUND)) {
      PriorityLevel level = job.level;
      if (level.urgency == waiter.urgency && waiter.isBehind(job.thread)) {
        dispatcher.move(job, () -> job.level.raisedTo(Math.max(0, level.rank - 1)));
      }
    }
  }

  /** A borrower keeps its class and its workers. */
  private static PriorityLevel borrowed(PriorityLevel own, Waiter waiter) {
    return own.raisedTo(Math.max(0, waiter.urgency - 1));
  }

  private static Waiter moreUrgent(@Nullable Waiter known, Waiter found) {
    return known != null && known.urgency <= found.urgency ? known : found;
  }

  private static @Nullable Waiter ifStillWaiting(@Nullable Waiter waiter) {
    return waiter != null && waiter.stillWaits() ? waiter : null;
  }
}
