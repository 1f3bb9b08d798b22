package duppy.api.internal.support;

/** Periodic work for the event thread. It must not block or run user code. */
public interface Housekeeping {
  /** Called about every 20 ms while the scheduler is busy, and less often while it is idle. */
  default void keep(long nowNanos) {}

  /** Called every few milliseconds. {@code saturated} means that ready work finds no worker. */
  default void observe(long nowNanos, boolean saturated) {}

  /** Returns whether the event thread must keep coming round though every worker sleeps. */
  default boolean isPending() {
    return false;
  }

  /** Returns how soon {@link #observe} must be called again, if a round is too long. */
  default long longestPauseNanos() {
    return Nanos.NEVER;
  }

  /** Returns whether the event thread must stay alert though every worker sleeps. */
  default boolean needsEveryRound() {
    return false;
  }
}
