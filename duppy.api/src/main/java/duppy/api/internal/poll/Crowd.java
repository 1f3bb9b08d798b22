package duppy.api.internal.poll;

import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timers;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Finds the crowd: the watchers of the one urgency of which polls find more than a slice. While
 * their jobs wait their turn, their channels stay ready, and polls that included them would spend
 * most of their time finding that again. Only the polling thread changes this.
 */
final class Crowd {
  static final int NONE = Watcher.EVERY_POLL;

  /** A change of crowd makes the poller go through every channel, so two must not take turns. */
  private static final long TENURE_NANOS = Nanos.SECOND;

  private static final int LARGE = 8 * Backlog.SLICE;

  private final int[] counts = new int[Timers.URGENCIES];
  private int counted;
  private int urgency = NONE;
  private long crowdedAtNanos;
  private Predicate<Runnable> others = new Outside(NONE);

  void count(int urgencyOfWatcher) {
    if (urgencyOfWatcher != Watcher.EVERY_POLL) {
      counts[urgencyOfWatcher]++;
      counted++;
    }
  }

  /** Returns whether the poll in progress has found enough watchers to take a while. */
  boolean isLarge() {
    return counted > LARGE;
  }

  /** Returns the crowd's urgency if the poll found any of it, or else {@link #NONE}. */
  int endPoll(long nowNanos) {
    if (counted == 0) {
      return NONE;
    }
    if (counted > Backlog.SLICE) {
      elect(nowNanos);
    }
    int found = urgency != NONE && counts[urgency] > 0 ? urgency : NONE;
    Arrays.fill(counts, 0);
    counted = 0;
    return found;
  }

  private void elect(long nowNanos) {
    if (urgency != NONE && counts[urgency] > Backlog.SLICE) {
      crowdedAtNanos = nowNanos;
    } else if (urgency == NONE || nowNanos - crowdedAtNanos > TENURE_NANOS) {
      for (int each = 0; each < counts.length; each++) {
        if (counts[each] > Backlog.SLICE) {
          others = new Outside(each);
          urgency = each;
          crowdedAtNanos = nowNanos;
        }
      }
    }
  }

  /** Picks the watchers outside the crowd. It stays the same object while the crowd does. */
  Predicate<Runnable> others() {
    return others;
  }

  /** No lambda, which would be linked in the middle of a poll, and perhaps with the heap full. */
  private record Outside(int urgency) implements Predicate<Runnable> {
    @Override
    public boolean test(Runnable watcher) {
      return urgency == NONE || !(watcher instanceof Watcher own) || own.urgency() != urgency;
    }
  }
}
