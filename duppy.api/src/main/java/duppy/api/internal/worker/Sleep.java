package duppy.api.internal.worker;

import duppy.api.internal.engine.Core;
import duppy.api.internal.poll.PollStation;
import duppy.api.internal.support.Handles;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * How a worker with nothing to do waits, and how it is woken. It waits for the next timer itself,
 * so a tick costs one wake-up and no hand-off.
 */
public final class Sleep {
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  // AWAKE -> PARKED | NAPPING | POLLING   by the worker
  // PARKED | NAPPING | POLLING -> AWAKE   by a waker or by the worker; the winner lowers the
  // sleeper count
  private static final int AWAKE = 0;
  private static final int PARKED = 1;
  private static final int POLLING = 2;

  /** Parked for a moment, during which the Immediate jobs of a flood are left to another worker. */
  private static final int NAPPING = 3;

  /** Waking a thread costs about this much, so it is worth looking for work this long first. */
  private static final long SPIN_NANOS =
      Runtime.getRuntime().availableProcessors() > 1 ? 10 * Nanos.MICRO : 0;

  /** Linux ends a sleep 50 µs late, to group timers; so ask for less and spin for what is left. */
  private static final long EARLY_NANOS = 70 * Nanos.MICRO;

  /** A poll's timeout is whole milliseconds. Nearer to a deadline, naps alternate with polls. */
  private static final long NAP_NANOS = 100 * Nanos.MICRO;

  /** Polling this often finds the channels that were closed behind the poller's back. */
  private static final long LONGEST_POLL_MILLIS = 450;

  private static final int PAUSES_BETWEEN_LOOKS = 64;

  private final Core core;
  private final Worker worker;
  private volatile int state;
  private volatile long wakesAtNanos = Nanos.NEVER;
  private volatile int timesIdle;

  Sleep(Core core, Worker worker) {
    this.core = core;
    this.worker = worker;
  }

  /** Returns when there may be work. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker writes it.
  void untilNeeded() {
    timesIdle++;
    // An interrupt that came after its task ended would cut every sleep short.
    Thread.interrupted();
    PollStation station = worker.station;
    if (!station.isOpen()) {
      spinThenPark();
    } else if (pollMillis(timerToKeep()) > 0 && station.tryOwn()) {
      try {
        poll(station);
      } finally {
        station.disown();
      }
    } else if (!station.tryPoll() && !spinFindsWork(0)) {
      park(PARKED);
    }
  }

  /** Wakes the worker if it has declared itself asleep, and returns whether this call did. */
  public boolean wake() {
    int was = markAwake();
    if (was == PARKED || was == NAPPING) {
      core.host.unpark(worker.thread);
    } else if (was == POLLING) {
      worker.station.wakeUp();
    }
    return was != AWAKE;
  }

  public boolean isAsleep() {
    return state != AWAKE;
  }

  boolean isNapping() {
    return state == NAPPING;
  }

  boolean wakesBy(long deadlineNanos) {
    return isAsleep() && wakesAtNanos <= deadlineNanos;
  }

  /** Changes whenever the worker runs out of work. */
  int timesIdle() {
    return timesIdle;
  }

  private void spinThenPark() {
    boolean spins = core.workers.spinner.compareAndSet(false, true);
    boolean found = spinFindsWork(spins ? SPIN_NANOS : 0);
    if (spins) {
      core.workers.spinner.set(false);
    }
    if (!found) {
      park(spins || !core.host.isRealTime() ? PARKED : NAPPING);
    }
  }

  private boolean spinFindsWork(long spinNanos) {
    if (!core.host.isRealTime()) {
      return false;
    }
    long now = core.host.nowNanos();
    long timer = timerToKeep();
    boolean timerIsNear = timer - now <= EARLY_NANOS;
    long end = timerIsNear ? timer : now + spinNanos;
    while (now < end) {
      for (int i = 0; i < PAUSES_BETWEEN_LOOKS; i++) {
        Thread.onSpinWait();
      }
      now = core.host.nowNanos();
      if (worker.hasWork() || now >= core.timers.earliest()) {
        return true;
      }
    }
    return false;
  }

  private void park(int how) {
    if (declare(how)) {
      long deadline = wakesAtNanos;
      if (core.host.isRealTime()) {
        long now = core.host.nowNanos();
        if (deadline != Nanos.NEVER) {
          // An overdue timer is being rung by a thread that may need this core to finish.
          deadline = deadline <= now ? now + Nanos.MICRO : deadline - EARLY_NANOS;
        }
        if (how == NAPPING || worker.station.isOpen()) {
          deadline = Math.min(deadline, now + NAP_NANOS);
        }
      }
      // Waiting for a lock in that last look may have used up the waker's unpark.
      if (isAsleep()) {
        core.host.park(deadline, Host.Pause.IDLE);
      }
    }
    markAwake();
  }

  private void poll(PollStation station) {
    if (declare(POLLING) && !station.isWanted()) {
      station.poll(pollMillis(wakesAtNanos));
    }
    markAwake();
  }

  /** Returns whether there is still nothing to do. */
  private boolean declare(int how) {
    // Declare sleep before the last look at the queues and timers. Pairs with those who publish
    // work and then read this state: one of the two sees the other.
    wakesAtNanos = Nanos.NEVER;
    core.workers.countSleepers(1);
    state = how;
    core.ranked.synchronize();
    if (worker.hasWork() || core.lifecycle.isStopping()) {
      return false;
    }
    wakesAtNanos = timerToKeep();
    return true;
  }

  private int markAwake() {
    int was = state;
    if (was == AWAKE) {
      return AWAKE;
    }
    was = (int) STATE.getAndSet(this, AWAKE);
    if (was != AWAKE) {
      core.workers.countSleepers(-1);
    }
    return was;
  }

  private long timerToKeep() {
    long earliest = core.timers.earliest();
    return earliest == Nanos.NEVER || core.workers.needsTimekeeper(earliest)
        ? earliest
        : Nanos.NEVER;
  }

  private long pollMillis(long deadlineNanos) {
    if (deadlineNanos == Nanos.NEVER) {
      return LONGEST_POLL_MILLIS;
    }
    long remaining = deadlineNanos - core.host.nowNanos();
    // The kernel may lengthen a poll by a thousandth.
    long safe = remaining - remaining / 512 - EARLY_NANOS;
    return Math.clamp(safe / Nanos.MILLI, 0, LONGEST_POLL_MILLIS);
  }
}
