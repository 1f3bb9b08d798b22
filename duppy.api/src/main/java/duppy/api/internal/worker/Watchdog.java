package duppy.api.internal.worker;

import duppy.api.internal.engine.Core;
import duppy.api.internal.monitor.StallWatch;
import duppy.api.internal.ready.Lanes;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;

/**
 * The event thread's loop. It takes over the timers, sockets and Immediate jobs that a busy worker
 * has left, and watches for stalls and saturation. It runs no user code.
 */
public final class Watchdog {
  private static final long ROUND_NANOS = 2 * Nanos.MILLI;

  /** While it finds ready sockets that their worker does not poll, it comes round sooner. */
  private static final long STAND_IN_ROUND_NANOS = 200 * Nanos.MICRO;

  private static final long DORMANT_ROUND_NANOS = 250 * Nanos.MILLI;
  private static final long IDLE_ROUND_NANOS = 2 * Nanos.SECOND;
  private static final long CHORES_NANOS = 20 * Nanos.MILLI;

  /** Staying alert between the ticks of a clock spares each tick the cost of waking this thread. */
  private static final long LINGER_NANOS = 100 * Nanos.MILLI;

  private static final long NEGLECT_NANOS = Nanos.MILLI;

  private final Core core;
  private final StallWatch stalls;
  private final Growth growth;
  private final int[] seenIdle = new int[Lanes.MOST_WORKERS];
  private final int[] seenSteps = new int[Lanes.MOST_WORKERS];
  private final long[] ownPollNanos = new long[Lanes.MOST_WORKERS];
  private volatile boolean dormant;

  /** Dormant, and with no chore outstanding. */
  private volatile boolean idle;

  private long mayIdleAtNanos;
  private long activeAtNanos;
  private long choresAtNanos;

  public Watchdog(Core core) {
    this.core = core;
    stalls = new StallWatch(core);
    growth = new Growth(core);
  }

  /** Called by a worker, awake, before it runs user code. */
  void ensureAlert() {
    if (dormant) {
      dormant = false;
      core.lifecycle.wakeEventThread();
    }
  }

  /** Called on taking a slot or starting a body that may run while every worker sleeps. */
  public void ensureNotIdle() {
    if (idle) {
      idle = false;
      core.lifecycle.wakeEventThread();
    }
  }

  /** Returns once the scheduler is stopping or has crashed. */
  public void run() {
    while (!core.lifecycle.isClosed()) {
      try {
        roundThenSleep();
      } catch (OutOfMemoryError full) {
        FullHeap.pause();
      }
      dormant = false;
      idle = false;
    }
  }

  private void roundThenSleep() {
    long now = core.host.nowNanos();
    boolean standingIn = round(now);
    boolean choresDue = now >= choresAtNanos;
    if (choresDue) {
      choresAtNanos = now + Math.min(CHORES_NANOS, core.settings.stallAfterNanos() / 2);
      chores(now);
    }
    long pause = standingIn ? STAND_IN_ROUND_NANOS : ROUND_NANOS;
    if (mayGoDormant(now)) {
      pause = choresDue && mayGoIdle(now) ? IDLE_ROUND_NANOS : dormantPauseNanos();
    }
    Thread.interrupted();
    // Waiting for a lock in this round may have used up the unpark of a stop.
    if (!core.lifecycle.isClosed()) {
      core.host.park(now + pause, Host.Pause.IDLE);
    }
  }

  /** Returns whether it found ready sockets, or left due timers. */
  private boolean round(long now) {
    boolean timersLeft = false;
    if (now - NEGLECT_NANOS / 4 >= core.timers.earliest()) {
      core.timers.expire(now);
      timersLeft = core.timers.earliest() <= now;
      core.workers.ensureOneWakesBy(core.timers.earliest());
    }
    boolean allBusy = true;
    boolean foundSockets = false;
    for (Worker worker : core.workers.all()) {
      int index = worker.index;
      int timesIdle = worker.sleep.timesIdle();
      int steps = worker.thread.seat.steps();
      boolean busy = !worker.sleep.isAsleep() && timesIdle == seenIdle[index];
      boolean progressed = steps != seenSteps[index];
      if (busy || progressed) {
        activeAtNanos = now;
      }
      // A worker that is getting on is helped only if another is idle.
      if (busy && (!progressed || core.workers.hasSleepers())) {
        if (!worker.inbox().isEmpty()) {
          core.workers.offer(worker);
        }
        foundSockets |= pollIfNeglected(worker, now);
      }
      allBusy &= busy;
      seenIdle[index] = timesIdle;
      seenSteps[index] = steps;
    }
    stalls.forgetEndedStarvation();
    growth.observe(now, allBusy && core.dispatcher.hasWork());
    return foundSockets || timersLeft;
  }

  private boolean pollIfNeglected(Worker worker, long now) {
    long polledAt = worker.station.polledAtNanos();
    if (polledAt != ownPollNanos[worker.index] && now - polledAt < NEGLECT_NANOS) {
      return false;
    }
    boolean found = worker.station.tryPoll();
    ownPollNanos[worker.index] = worker.station.polledAtNanos();
    return found;
  }

  private void chores(long now) {
    core.reporter.retry();
    core.carriers.restartIfNone();
    for (Worker worker : core.workers.all()) {
      worker.station.retryOpen();
    }
    if (core.ranked.retryThreads()) {
      core.dispatcher.wakeForReadyWork();
    }
    stalls.observe(now);
    core.lateness.age(now);
    core.crew.forgetEnded();
  }

  private boolean mayGoDormant(long now) {
    if (core.host.isRealTime() && now - activeAtNanos < LINGER_NANOS) {
      return false;
    }
    // Set the flag before looking. Pairs with a worker, which wakes and then reads the flag.
    dormant = true;
    if (!core.workers.areAllAsleep()) {
      dormant = false;
      return false;
    }
    return true;
  }

  /** While the workers sleep, only the budget or the turn can stall. */
  private long dormantPauseNanos() {
    return Math.clamp(core.settings.stallAfterNanos() / 2, ROUND_NANOS, DORMANT_ROUND_NANOS);
  }

  private boolean mayGoIdle(long now) {
    if (now < mayIdleAtNanos
        || core.settings.runsThreadedInPlace()
        || stalls.isTimingStarvation()
        || core.carriers.areAwaited()
        || core.reporter.size() != 0) {
      return false;
    }
    // Set the flag before looking. Pairs with a worker, which takes a slot and then reads it.
    idle = true;
    if (!core.ranked.isBudgetAtRest() || core.workers.awaitPoller()) {
      idle = false;
      return false;
    }
    // Or every task of a trickle would have to wake this thread.
    mayIdleAtNanos = now + DORMANT_ROUND_NANOS;
    return true;
  }
}
