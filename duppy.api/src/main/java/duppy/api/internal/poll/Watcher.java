package duppy.api.internal.poll;

import org.jspecify.annotations.Nullable;

/**
 * What waits for a channel. A poller runs it, and it then passes itself to {@link IoDriver#tell}.
 */
public abstract class Watcher implements Runnable {
  /** The {@link #urgency} of a watcher whose job will be Immediate. */
  public static final int IMMEDIATE = 0;

  /** The {@link #urgency} of a watcher that no poll may leave out. */
  public static final int EVERY_POLL = -1;

  /** Its link in a {@link Backlog}. */
  @Nullable Watcher younger;

  /** Returns 1 + the rank of its Direct job, or one of the constants. */
  protected abstract int urgency();

  /** Makes ready whoever waits. It runs no user code. */
  protected abstract void release();
}
