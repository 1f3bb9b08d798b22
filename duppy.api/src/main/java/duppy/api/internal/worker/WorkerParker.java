package duppy.api.internal.worker;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * How a worker with nothing to do waits, and how it is woken. It waits for the next timer itself,
 * so a tick costs one wake-up and no hand-off.
 */
public final class WorkerParker {
  private static final AtomicIntegerFieldUpdater<WorkerParker> STATE =
      AtomicIntegerFieldUpdater.newUpdater(WorkerParker.class, "state");

  // AWAKE -> PARKED | NAPPING | POLLING   by the worker
  // PARKED | NAPPING | POLLING -> AWAKE   by a waker or the worker; the winner counts it awake
  private static final int AWAKE = 0;
  private static final int PARKED = 1;
  private static final int POLLING = 2;

  /** Parked for a moment, during which the Immediate jobs of a flood are left to another worker. */
  private static final int NAPPING = 3;

  /** Waking a thread costs about this much, so it is worth looking for work this long first. */
  private static final long SPIN_NANOS =
      Runtime.getRuntime().availableProcessors() > 1 ? 10 * Nanos.MICRO : 0;

  /** A kept place stands idle anyway, and its thread is usually woken within so many spins. */
  private static final int SPINS_FOR_LOCK = 8;

  /** Linux ends a sleep 50 µs late, to group timers; so ask for less and spin for what is left. */
  private static final long EARLY_NANOS = 70 * Nanos.MICRO;

  /** A poll's timeout is whole milliseconds. Nearer to a deadline, naps alternate with polls. */
  private static final long NAP_NANOS = 100 * Nanos.MICRO;

  /** Polling this often finds the channels that were closed behind the poller's back. */
  private static final long LONGEST_POLL_MILLIS = 450;

  private static final int PAUSES_BETWEEN_LOOKS = 64;

  private final Platform platform;
  private final Shared shared;
  private final Workers workers;
  private final Worker worker;
  private volatile int state;
  private volatile long wakesAtNanos = Nanos.NEVER;
  private volatile int timesIdle;

  /** When a place that is kept on this worker may be lent, if that is still to come. */
  private long lendsAtNanos = Nanos.NEVER;

  WorkerParker(Worker worker) {
    shared = worker.shared;
    platform = shared.platform();
    workers = worker.workers;
    this.worker = worker;
  }

  /** Returns when there may be work. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker writes it.
  void untilNeeded() {
    timesIdle++;
    // An interrupt that came after its task ended would cut every sleep short.
    Thread.interrupted();
    lendsAtNanos = shared.chooser().lendsAtNanos(worker.index);
    if (lendsAtNanos != Nanos.NEVER && lendsAtNanos <= platform.nowNanos()) {
      lendsAtNanos = Nanos.NEVER;
    }
    IoDriver driver = worker.driver;
    if (!driver.isOpen()) {
      spinThenPark();
    } else if (worker.pacer.timerGoesFirst()) {
      if (!driver.tryPollOthers() && !spinFindsWork(0)) {
        park(PARKED);
      }
    } else if (pollMillis(Math.min(timerToKeep(), lendsAtNanos)) > 0 && driver.tryOwn()) {
      try {
        poll(driver);
      } finally {
        driver.disown();
      }
    } else if (!driver.tryPoll() && !spinFindsWork(0)) {
      park(PARKED);
    }
  }

  /** Wakes the worker if it has declared itself asleep, and returns whether this call did. */
  boolean wake() {
    int was = markAwake();
    if (was == PARKED || was == NAPPING) {
      platform.unpark(worker.runner().thread);
    } else if (was == POLLING) {
      worker.driver.wakeUp();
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
  public int timesIdle() {
    return timesIdle;
  }

  private void spinThenPark() {
    boolean spins = workers.spinner.compareAndSet(false, true);
    // A spin would take its time from a job that was handed on, and still runs.
    long spinNanos =
        lendsAtNanos != Nanos.NEVER
            ? SPINS_FOR_LOCK * SPIN_NANOS
            : shared.chooser().places.any(worker.index) ? 0 : SPIN_NANOS;
    boolean found = spinFindsWork(spins ? spinNanos : 0);
    if (spins) {
      workers.spinner.set(false);
    }
    if (!found) {
      park(spins || !platform.isRealTime() ? PARKED : NAPPING);
    }
  }

  private boolean spinFindsWork(long spinNanos) {
    if (!platform.isRealTime()) {
      return false;
    }
    long now = platform.nowNanos();
    long timer = timerToKeep();
    boolean timerIsNear = timer - now <= EARLY_NANOS;
    long end = timerIsNear ? timer : now + spinNanos;
    while (now < end) {
      for (int i = 0; i < PAUSES_BETWEEN_LOOKS; i++) {
        Thread.onSpinWait();
      }
      now = platform.nowNanos();
      if (worker.hasWork() || now >= shared.timers().earliest()) {
        return true;
      }
    }
    return false;
  }

  private void park(int how) {
    if (declare(how)) {
      long deadline = wakesAtNanos;
      if (platform.isRealTime()) {
        long now = platform.nowNanos();
        if (deadline != Nanos.NEVER) {
          // An overdue timer is being fired by a thread that may need this core to finish.
          deadline = deadline <= now ? now + Nanos.MICRO : deadline - EARLY_NANOS;
        }
        if (how == NAPPING || worker.driver.isOpen()) {
          deadline = Math.min(deadline, now + NAP_NANOS);
        }
      }
      // Waiting for a lock in that last look may have used up the waker's unpark.
      if (isAsleep() && !worker.carrier.park(Math.min(deadline, lendsAtNanos))) {
        return;
      }
    }
    markAwake();
  }

  private void poll(IoDriver driver) {
    if (declare(POLLING) && !driver.isWanted()) {
      driver.poll(pollMillis(wakesAtNanos));
    }
    markAwake();
  }

  /** Returns whether there is still nothing to do. */
  private boolean declare(int how) {
    // Declare sleep before the last look at the queues and timers. Pairs with those who publish
    // work and then read this state: one of the two sees the other.
    wakesAtNanos = Nanos.NEVER;
    workers.countSleepers(1);
    state = how;
    var _ = shared.chooser().synchronize();
    if (worker.hasWork() || shared.state().isStopping()) {
      return false;
    }
    wakesAtNanos = timerToKeep();
    return true;
  }

  int markAwake() {
    int was = state;
    if (was == AWAKE) {
      return AWAKE;
    }
    was = STATE.getAndSet(this, AWAKE);
    if (was != AWAKE) {
      workers.countSleepers(-1);
    }
    return was;
  }

  private long timerToKeep() {
    long earliest = shared.timers().earliest();
    return earliest == Nanos.NEVER || workers.needsTimekeeper(earliest) ? earliest : Nanos.NEVER;
  }

  private long pollMillis(long deadlineNanos) {
    if (deadlineNanos == Nanos.NEVER) {
      return LONGEST_POLL_MILLIS;
    }
    long remaining = deadlineNanos - platform.nowNanos();
    // The kernel may lengthen a poll by a thousandth.
    long safe = remaining - remaining / 512 - EARLY_NANOS;
    return Math.clamp(safe / Nanos.MILLI, 0, LONGEST_POLL_MILLIS);
  }
}
