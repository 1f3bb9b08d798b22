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
  /** Checks the rank. */
  public Priority {
    Objects.requireNonNull(execution, "execution");
    if (rank < 0 || rank > 63) {
      throw new IllegalArgumentException("Rank " + rank + " is outside 0..63.");
    }
  }

  /** Returns the Immediate priority of rank 0. */
  public static Priority immediate() {
    return immediate(0);
  }

  /** Returns an Immediate priority. Its rank matters to pools and counts, not within a batch. */
  public static Priority immediate(int rank) {
    return new Priority(Execution.IMMEDIATE, rank);
  }

  /** Returns a Direct priority. */
  public static Priority direct(int rank) {
    return new Priority(Execution.DIRECT, rank);
  }

  /** Returns a Threaded priority. */
  public static Priority threaded(int rank) {
    return new Priority(Execution.THREADED, rank);
  }

  @Override
  public String toString() {
    return execution.name().toLowerCase(Locale.ROOT) + "(" + rank + ")";
  }
}
