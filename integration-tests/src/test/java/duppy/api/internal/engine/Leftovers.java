package duppy.api.internal.engine;

import duppy.api.Scheduler;

/** Opens to the tests what no snapshot counts: the timers of timeouts and shields. */
public final class Leftovers {
  private Leftovers() {}

  public static boolean hasTimer(Scheduler<?> scheduler) {
    return ((Engine<?>) scheduler).parts.shared.timers().anyDueBy(Long.MAX_VALUE, _ -> true);
  }
}
