package duppy.api.internal.worker;

import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.poll.Watcher;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timers;

/**
 * Decides when a busy worker polls. After a poll has found a crowd, the next full one comes when
 * the crowd's jobs have had their turn. Meanwhile it polls the other watchers, so that an urgent
 * socket does not wait behind the crowd.
 *
 * <p>A poll that finds a thousand channels takes a millisecond, so it does not begin just before a
 * more urgent timer is due. Only the worker's thread uses this.
 */
final class PollPacer {
  /** How long a busy worker leaves its sockets unpolled, when its jobs are shorter than that. */
  private static final long INTERVAL_NANOS = 30 * Nanos.MICRO;

  private static final long INTERVAL_BESIDE_CROWD_NANOS = 100 * Nanos.MICRO;

  /** More urgent work may starve a crowd, one of which may hold a mutex that this work needs. */
  private static final long LONGEST_INTERVAL_NANOS = 50 * Nanos.MILLI;

  /** A poll that lost its core says nothing of what the next will cost. */
  private static final long LONGEST_DELAY_NANOS = 3 * Nanos.MILLI;

  private final Shared shared;
  private final IoDriver driver;

  /** The full poll after which {@code mark} was taken. */
  private long markedPollNanos;

  private long mark;

  /** The full poll whose successor waits for the timer that is due at {@code awaitedNanos}. */
  private long delayedPollNanos;

  private long awaitedNanos;

  PollPacer(Shared shared, IoDriver driver) {
    this.shared = shared;
    this.driver = driver;
  }

  /** Releases a slice of the backlog, and polls if that is due. */
  void serveSockets() {
    long now = shared.platform().nowNanos();
    long sinceFullPoll = now - driver.fullPollAtNanos();
    boolean crowdWaits = sinceFullPoll < LONGEST_INTERVAL_NANOS && crowdWaits();
    if (driver.hasBacklog()) {
      driver.releaseSlice();
      crowdWaits |= driver.crowdFound() == Watcher.IMMEDIATE;
    }
    if (!crowdWaits && !timerGoesFirst()) {
      if (sinceFullPoll > INTERVAL_NANOS) {
        driver.tryPoll();
      }
    } else if (now - driver.polledAtNanos() > INTERVAL_BESIDE_CROWD_NANOS) {
      driver.tryPollOthers();
    }
  }

  /** Returns whether the next full poll waits for a timer. It waits for one at most. */
  boolean timerGoesFirst() {
    long cost = driver.crowdCostNanos();
    if (cost == 0) {
      return false;
    }
    int crowd = driver.crowdFound();
    long next =
        shared.timers().earliestBelow(crowd == Watcher.IMMEDIATE ? Timers.URGENCIES : crowd);
    if (delayedPollNanos != driver.fullPollAtNanos()) {
      if (next - shared.platform().nowNanos() > Math.min(cost + cost / 2, LONGEST_DELAY_NANOS)) {
        return false;
      }
      delayedPollNanos = driver.fullPollAtNanos();
      awaitedNanos = next;
    }
    return next <= awaitedNanos;
  }

  /** Returns whether Direct jobs of the crowd that the last full poll found are still queued. */
  private boolean crowdWaits() {
    int urgency = driver.crowdFound();
    if (urgency <= Watcher.IMMEDIATE) {
      return false;
    }
    if (markedPollNanos != driver.fullPollAtNanos()) {
      markedPollNanos = driver.fullPollAtNanos();
      mark = shared.chooser().synchronize();
    }
    return shared.chooser().hasDirectBefore(urgency - 1, mark);
  }
}
