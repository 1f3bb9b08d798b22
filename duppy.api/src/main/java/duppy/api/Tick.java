package duppy.api;

import java.time.Duration;

/**
 * One run of {@link Scheduler#every}.
 *
 * @param deadline when it was due, on the clock of {@link Scheduler#now()}
 * @param lateness the whole hold-up: how long after the first deadline that was missed it started.
 *     That is the deadline of the first skipped tick, or its own if none was skipped.
 * @param skipped how many ticks were left out just before it
 */
public record Tick(Duration deadline, Duration lateness, long skipped) {
  /** What happens to the ticks whose time passed while none could run. */
  public enum Missed {
    /** Only the latest runs, and it counts the others. */
    SKIP,
    /** All of them run, one after another. */
    CATCH_UP
  }

  /** The body of a periodic task. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Does the work of one period.
     *
     * @param tick when this run was due, and how late it is
     * @throws Exception if this tick fails; later ones still run
     */
    void onTick(Tick tick) throws Exception;
  }
}
