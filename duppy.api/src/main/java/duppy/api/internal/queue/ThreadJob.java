package duppy.api.internal.queue;

/** A stretch, as the choice of what runs next sees it: it mounts a ranked thread, once. */
public abstract class ThreadJob extends Job {
  private final Lane lane;

  /**
   * Not 0 if its thread keeps yielding. Then one job goes first: a less urgent one, or one of these
   * lanes.
   */
  public int givesWayTo;

  private final Thread thread;

  protected ThreadJob(Object priority, PriorityLevel level, Thread thread, Lane lane) {
    super(priority, level);
    this.thread = thread;
    this.lane = lane;
  }

  @Override
  public final Lane lane() {
    return lane;
  }

  @Override
  public final Thread thread() {
    return thread;
  }

  /** Returns when the thread's last stretch ended. It is negative if there was none. */
  public abstract long lastRanNanos();

  /** Returns whether it has ended in a wait for a lock, from which nothing has woken its thread. */
  public abstract boolean waitsForLock();
}
