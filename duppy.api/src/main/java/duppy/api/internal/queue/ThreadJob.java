package duppy.api.internal.queue;

/** A stretch, as the choice of what runs next sees it: it mounts a ranked thread, once. */
public abstract class ThreadJob extends Job {
  public final Lane lane;

  /** Set if its thread keeps yielding, until another job has gone ahead of it. */
  public boolean givesWay;

  private final Thread thread;

  protected ThreadJob(Object priority, PriorityLevel level, Thread thread, Lane lane) {
    super(priority, level);
    this.thread = thread;
    this.lane = lane;
  }

  @Override
  public final Thread thread() {
    return thread;
  }

  /** Returns when the thread's last stretch ended. It is negative if there was none. */
  public abstract long lastRanNanos();

  /** Returns whether it has ended in a wait for a lock, from which nothing has woken its thread. */
  public abstract boolean waitsForLock();

  /** For two that wait for a lock. It may take their stacks. */
  public abstract boolean waitsForSameLock(ThreadJob other);
}
