package duppy.api.internal.admission;

import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;

/** A stretch whose thread never runs. The test says what it waits for. */
final class FakeStretch extends ThreadJob {

  long lastRanNanos;

  boolean waitsForLock;

  FakeStretch(PriorityLevel level, Thread thread, Lane lane, long lastRanNanos) {
    super("", level, thread, lane);

    this.lastRanNanos = lastRanNanos;
  }

  static Thread newThread() {
    return Thread.ofVirtual().unstarted(() -> {});
  }

  @Override
  public long lastRanNanos() {
    return lastRanNanos;
  }

  @Override
  public boolean waitsForLock() {
    return waitsForLock;
  }

  @Override
  public void run() {
    throw new AssertionError("A chooser runs nothing.");
  }
}
