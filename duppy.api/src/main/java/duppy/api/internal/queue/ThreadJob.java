package duppy.api.internal.queue;

/** A job that mounts a ranked thread, once. Running it again, from any thread, does nothing. */
public abstract class ThreadJob extends Job {
  public final Thread thread;

  /** Whether the thread has run before, and so may hold a lock or be next in line for one. */
  final boolean woken;

  protected ThreadJob(Object priority, PriorityLevel level, Thread thread, boolean woken) {
    super(priority, level);
    this.thread = thread;
    this.woken = woken;
  }

  /** Returns false once it has run or been replaced, though a queue may still hold it. */
  public abstract boolean isPending();

  /** Returns the thread's name, or its number if it has none. */
  public final String threadName() {
    return thread.getName().isEmpty() ? "#" + thread.threadId() : thread.getName();
  }
}
