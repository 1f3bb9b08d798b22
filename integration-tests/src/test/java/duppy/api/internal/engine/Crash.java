package duppy.api.internal.engine;

import duppy.api.Scheduler;

/** Opens to the tests a failure of the event loop that involves no poller. */
public final class Crash {
  private Crash() {}

  public static void now(Scheduler<?> scheduler, Throwable cause) {
    ((Engine<?>) scheduler).parts.lifecycle.crash(cause);
  }
}
