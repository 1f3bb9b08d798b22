package duppy.api.internal.ranked;

import duppy.api.Execution;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;

/** One run of a ranked thread, from a wake-up to its next wait. */
final class Stretch extends ThreadJob {

  final RankedThread owner;

  /** The level without what the thread has inherited. This may be queued at a more urgent one. */
  final PriorityLevel ownLevel;

  // Set by its carrier, and published through the chooser.
  private boolean endedAtLock;
  private int wakeUpsSeen;

  Stretch(RankedThread owner, Thread thread, int inheritedRank, Lane lane) {
    this(owner, thread, owner.levelToRunAt(), inheritedRank, lane);
  }

  private Stretch(RankedThread owner, Thread thread, PriorityLevel own, int inherited, Lane lane) {
    super(
        owner.priority(),
        queuedAt(own, inherited),
        thread,
        own.execution == Execution.IMMEDIATE ? Lane.FRONT : lane);
    this.owner = owner;
    ownLevel = own;
  }

  /** A batch runs to its end on one carrier, so an Immediate stretch goes first in the queue. */
  static PriorityLevel queuedAt(PriorityLevel own, int inheritedRank) {
    return own.outsideBatch().raisedTo(inheritedRank);
  }

  @Override
  public void run() {
    wakeUpsSeen = owner.wakeUps();
    // Claim before mounting: a wake-up that finds this pending leaves the mounting to it.
    if (owner.claim(this)) {
      endedAtLock = owner.mount(thread());
    }
  }

  /** A thread outlives its scheduler, on the JDK's. */
  @Override
  public void drop() {
    if (owner.claim(this)) {
      owner.leaveToJdk();
    }
  }

  /** Returns the thread's name, or its number if it has none. */
  @Override
  public String name() {
    return thread().getName().isEmpty() ? "#" + thread().threadId() : thread().getName();
  }

  @Override
  public long lastRanNanos() {
    return owner.lastRanNanos;
  }

  @Override
  public boolean waitsForLock() {
    return endedAtLock && owner.wakeUps() == wakeUpsSeen;
  }
}
