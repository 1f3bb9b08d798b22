package duppy.api.internal.runner;

import duppy.api.internal.platform.Platform;
import org.jspecify.annotations.Nullable;

/** Wakes the event thread, which sleeps longer the less there is for it to watch. */
public final class EventThreadWaker {
  // ALERT -> DORMANT          the event thread, when every worker sleeps
  // DORMANT -> IDLE           the event thread, when no housekeeping is pending either
  // DORMANT | IDLE -> ALERT   whoever wakes it, or the event thread when it wakes
  public static final int ALERT = 0;
  public static final int DORMANT = 1;
  public static final int IDLE = 2;

  public volatile int depth;
  public volatile @Nullable Thread thread;
  private final Platform platform;

  public EventThreadWaker(Platform platform) {
    this.platform = platform;
  }

  /** Called by a worker before it runs user code, and whenever else there is something to watch. */
  public void ensureAlert() {
    if (depth != ALERT) {
      wake();
    }
  }

  /** Called after starting something that goes on while every worker sleeps. */
  public void ensureNotIdle() {
    if (depth == IDLE) {
      wake();
    }
  }

  public void wake() {
    depth = ALERT;
    Thread events = thread;
    if (events != null) {
      platform.unpark(events);
    }
  }
}
