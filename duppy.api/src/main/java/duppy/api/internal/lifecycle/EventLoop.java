package duppy.api.internal.lifecycle;

import duppy.api.internal.admission.Places;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.runner.EventThreadWaker;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.Stacks;
import duppy.api.internal.timer.Timers;
import duppy.api.internal.worker.Shared;
import duppy.api.internal.worker.Worker;
import duppy.api.internal.worker.Workers;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The event thread's loop. It takes over the timers, sockets and Immediate jobs that a busy worker
 * has left, and does the housekeeping. It runs no user code.
 */
public final class EventLoop {
  private static final Consumer<EventLoop> ROUND = EventLoop::roundThenSleep;
  private static final Predicate<Housekeeping> NEEDS_EVERY_ROUND = Housekeeping::needsEveryRound;
  private static final Predicate<Housekeeping> IS_PENDING = Housekeeping::isPending;

  private static final long ROUND_NANOS = 2 * Nanos.MILLI;

  /** While it finds ready sockets that their worker does not poll, it comes round sooner. */
  private static final long STAND_IN_ROUND_NANOS = 200 * Nanos.MICRO;

  private static final long DORMANT_ROUND_NANOS = 250 * Nanos.MILLI;
  private static final long IDLE_ROUND_NANOS = 2 * Nanos.SECOND;
  private static final long HOUSEKEEPING_NANOS = 20 * Nanos.MILLI;

  /** Staying alert between the ticks of a clock spares each tick the cost of waking this thread. */
  private static final long LINGER_NANOS = 100 * Nanos.MILLI;

  private static final long NEGLECT_NANOS = Nanos.MILLI;
  private static final long BLOCKED_NANOS = 20 * Nanos.MILLI;

  private final Platform platform;
  private final Shared shared;
  private final Timers timers;
  private final Workers workers;
  private final EventThreadWaker waker;
  private final List<Housekeeping> housekeeping;
  private final long stallAfterNanos;
  private final int[] seenIdle = new int[Partitions.MOST_WORKERS];
  private final int[] seenJobs = new int[Partitions.MOST_WORKERS];
  private final long[] ownPollNanos = new long[Partitions.MOST_WORKERS];

  /** Odd while this thread fires timers. Only it writes this. */
  private volatile long expiries;

  private long mayIdleAtNanos;
  private long activeAtNanos;
  private long housekeepingAtNanos;

  public EventLoop(
      Shared shared, Workers workers, List<Housekeeping> housekeeping, long stallAfterNanos) {
    this.shared = shared;
    platform = shared.platform();
    timers = shared.timers();
    waker = shared.waker();
    this.workers = workers;
    this.housekeeping = housekeeping;
    this.stallAfterNanos = stallAfterNanos;
  }

  /** Returns once the scheduler is stopping or has crashed. */
  void run() {
    while (!shared.state().isClosed()) {
      FullHeap.untilDone(ROUND, this);
    }
  }

  private void roundThenSleep() {
    waker.depth = EventThreadWaker.ALERT;
    if (shared.state().isClosed()) {
      return;
    }
    long now = platform.nowNanos();
    var _ = Stacks.finishFailedWalk();
    boolean standingIn = round(now);
    boolean housekeepingDue = now >= housekeepingAtNanos;
    if (housekeepingDue) {
      housekeepingAtNanos = now + Math.min(HOUSEKEEPING_NANOS, stallAfterNanos / 2);
      for (int i = 0; i < housekeeping.size(); i++) {
        housekeeping.get(i).keep(now);
      }
    }
    long pause = standingIn ? STAND_IN_ROUND_NANOS : ROUND_NANOS;
    if (mayGoDormant(now)) {
      pause = housekeepingDue && mayGoIdle(now) ? IDLE_ROUND_NANOS : dormantPauseNanos();
    } else if (shared.chooser().hasRankedThreads && !workers.hasSleepers()) {
      // A stretch must not hold up a more urgent timer for a whole round.
      pause = Math.min(pause, Math.clamp(timers.earliest() - now, 0, pause) + NEGLECT_NANOS / 4);
    }
    workers.threads.context.rounds().noteRound(now, waker.depth == EventThreadWaker.ALERT);
    for (int i = 0; i < housekeeping.size(); i++) {
      pause = Math.min(pause, housekeeping.get(i).longestPauseNanos());
    }
    Thread.interrupted();
    // Waiting for a lock in this round may have used up the unpark of a stop.
    if (!shared.state().isClosed()) {
      platform.park(now + pause, Platform.Pause.IDLE);
    }
  }

  long expiries() {
    return expiries;
  }

  /** Returns whether it found ready sockets, or left due timers. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  private boolean round(long now) {
    boolean timersLeft = false;
    if (now - NEGLECT_NANOS / 4 >= timers.earliest()) {
      expiries++;
      try {
        timers.expire(now);
      } finally {
        expiries++;
      }
      timersLeft = timers.earliest() <= now;
      workers.ensureOneWakesBy(timers.earliest());
    }
    Places places = shared.chooser().places;
    boolean allBusy = true;
    boolean foundSockets = false;
    for (Worker worker : workers.all()) {
      int index = worker.index;
      int timesIdle = worker.parker.timesIdle();
      int jobs = worker.runner().jobCount();
      boolean busy = !worker.parker.isAsleep() && timesIdle == seenIdle[index];
      boolean progressed = jobs != seenJobs[index];
      if (busy || progressed) {
        activeAtNanos = now;
      }
      // A worker that makes progress is helped only if another is idle.
      boolean needsHelp = busy && (!progressed || workers.hasSleepers());
      if ((needsHelp || places.hasTask(index)) && !worker.localQueue().isEmpty()) {
        workers.offer(worker);
      }
      foundSockets |= needsHelp && pollIfNeglected(worker, progressed, now);
      allBusy &= busy || places.any(index);
      seenIdle[index] = timesIdle;
      seenJobs[index] = jobs;
    }
    boolean saturated = allBusy && workers.hasWork();
    // No iterator, since this must work with the heap full.
    for (int i = 0; i < housekeeping.size(); i++) {
      housekeeping.get(i).observe(now, saturated);
    }
    return foundSockets || timersLeft;
  }

  private boolean pollIfNeglected(Worker worker, boolean progressed, long now) {
    IoDriver driver = worker.driver;
    long polledAt = driver.polledAtNanos();
    boolean wasPolled = polledAt != ownPollNanos[worker.index] && now - polledAt < NEGLECT_NANOS;
    // Other threads poll too, but only the worker and this one release the backlog.
    if (wasPolled && (progressed || !driver.hasBacklog())) {
      return false;
    }
    boolean found = driver.hasBacklog() ? serveBacklog(worker, now) : driver.tryPoll();
    ownPollNanos[worker.index] = driver.polledAtNanos();
    return found;
  }

  /** Returns whether it released a slice, or found ready sockets outside the crowd. */
  private boolean serveBacklog(Worker worker, long now) {
    // Slices that nobody takes would add up to one long batch. But a worker that is blocked may be
    // waiting for a ranked thread in the backlog.
    boolean mayRelease =
        !workers.hasUnclaimedJobs() || worker.runner().observe(now) > BLOCKED_NANOS;
    if (mayRelease) {
      worker.driver.releaseSlice();
    }
    return worker.driver.tryPollOthers() || mayRelease;
  }

  private boolean mayGoDormant(long now) {
    if (platform.isRealTime() && now - activeAtNanos < LINGER_NANOS) {
      return false;
    }
    // Say so before looking. Pairs with a worker, which wakes and then reads the depth.
    waker.depth = EventThreadWaker.DORMANT;
    if (!workers.areAllAsleep() || any(NEEDS_EVERY_ROUND)) {
      waker.depth = EventThreadWaker.ALERT;
      return false;
    }
    return true;
  }

  /** While the workers sleep, only the budget or the threads pool's turn can stall. */
  private long dormantPauseNanos() {
    return Math.clamp(stallAfterNanos / 2, ROUND_NANOS, DORMANT_ROUND_NANOS);
  }

  private boolean mayGoIdle(long now) {
    if (now < mayIdleAtNanos) {
      return false;
    }
    // Say so before looking. Pairs with a worker, which takes a slot and then reads the depth.
    waker.depth = EventThreadWaker.IDLE;
    if (any(IS_PENDING)) {
      waker.depth = EventThreadWaker.DORMANT;
      return false;
    }
    // Otherwise every task of a trickle would have to wake this thread.
    mayIdleAtNanos = now + DORMANT_ROUND_NANOS;
    return true;
  }

  private boolean any(Predicate<Housekeeping> test) {
    for (int i = 0; i < housekeeping.size(); i++) {
      if (test.test(housekeeping.get(i))) {
        return true;
      }
    }
    return false;
  }
}
