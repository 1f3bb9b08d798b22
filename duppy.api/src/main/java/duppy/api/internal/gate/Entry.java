package duppy.api.internal.gate;

import duppy.api.internal.fair.FairQueue;
import duppy.api.internal.fair.Flow;
import duppy.api.internal.fair.NodeList;
import duppy.api.internal.support.Nanos;
import duppy.api.sync.Gate.Refused.Reason;
import org.jspecify.annotations.Nullable;

/** One piece of work as a {@link Line} sees it. The line alone changes it. */
class Entry {
  // NEW -> QUEUED | OVERFLOWING | INSIDE | OVER   when it comes
  // QUEUED <-> OVERFLOWING                        as the band fills and empties
  // QUEUED -> INSIDE                              at its turn
  // any -> OVER                                   by a refusal, or by its owner
  enum State {
    NEW,
    /** It is counted, and waits for its turn. */
    QUEUED,
    /** It waits to be counted: a job, or work of a small flow. */
    OVERFLOWING,
    INSIDE,
    OVER
  }

  /** What an entry needs only if it waits. */
  static final class Standing {
    final FairQueue.Place<Entry> place;
    final NodeList.Node<Entry> inOverflow;
    final NodeList.Node<Entry> byAge;
    final long sinceNanos;
    long deadlineNanos;

    /** Whether a full band makes it wait, and does not refuse it. */
    final boolean isJob;

    /** Whether it found the band full, and has a shorter deadline for that. */
    boolean foundFull;

    long age;

    /** Whether it was let in ahead of an older one of its flow. */
    boolean wentAhead;

    Standing(Entry entry, long sinceNanos, long deadlineNanos, boolean isJob) {
      place = new FairQueue.Place<>(entry);
      inOverflow = new NodeList.Node<>(entry);
      byAge = new NodeList.Node<>(entry);
      this.sinceNanos = sinceNanos;
      this.deadlineNanos = deadlineNanos;
      this.isJob = isJob;
    }

    boolean isUnbounded() {
      return deadlineNanos == Nanos.NEVER;
    }
  }

  final @Nullable Object key;
  State state = State.NEW;
  @Nullable Reason refusal;
  @Nullable Flow<Entry> flow;
  @Nullable Standing standing;

  Entry(@Nullable Object key) {
    this.key = key;
  }

  final boolean isWaiting() {
    return state == State.QUEUED || state == State.OVERFLOWING;
  }
}
