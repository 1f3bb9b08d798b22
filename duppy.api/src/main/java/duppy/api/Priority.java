package duppy.api;

import java.util.Locale;
import java.util.Objects;

/**
 * A ready-made priority, for {@link Scheduler#standard()}.
 *
 * @param execution how its tasks are run
 * @param rank from 0, the most urgent, to 63
 */
public record Priority(Execution execution, int rank) {
  /**
   * Checks the rank.
   *
   * @param execution how its tasks are run
   * @param rank from 0, the most urgent, to 63
   * @throws IllegalArgumentException if the rank is outside that range
   */
  public Priority {
    Objects.requireNonNull(execution, "execution");
    if (rank < 0 || rank > 63) {
      throw new IllegalArgumentException("Rank " + rank + " is outside 0..63.");
    }
  }

  /** {@return the Immediate priority of rank 0} */
  public static Priority immediate() {
    return immediate(0);
  }

  /**
   * {@return an Immediate priority} Its rank matters to pools and counts, not within a batch.
   *
   * @param rank from 0, the most urgent, to 63
   */
  public static Priority immediate(int rank) {
    return new Priority(Execution.IMMEDIATE, rank);
  }

  /**
   * {@return a Direct priority}
   *
   * @param rank from 0, the most urgent, to 63
   */
  public static Priority direct(int rank) {
    return new Priority(Execution.DIRECT, rank);
  }

  /**
   * {@return a Threaded priority}
   *
   * @param rank from 0, the most urgent, to 63
   */
  public static Priority threaded(int rank) {
    return new Priority(Execution.THREADED, rank);
  }

  @Override
  public String toString() {
    return execution.name().toLowerCase(Locale.ROOT) + "(" + rank + ")";
  }
}
