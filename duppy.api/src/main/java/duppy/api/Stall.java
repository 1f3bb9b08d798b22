package duppy.api;

import java.time.Duration;
import java.util.List;

/**
 * Work that has kept other work from running for longer than {@code stallAfter}.
 *
 * @param <P> the application's priority type
 * @param kind what is held
 * @param duration for how long
 * @param holders who holds it, the longest-running first; never empty
 */
public record Stall<P>(Kind kind, Duration duration, List<RunningTask<P>> holders) {
  /**
   * Copies the holders.
   *
   * @param kind what is held
   * @param duration for how long
   * @param holders who holds it
   * @throws IllegalArgumentException if there is no holder
   */
  public Stall {
    holders = List.copyOf(holders);
    if (holders.isEmpty()) {
      throw new IllegalArgumentException("A stall needs a holder.");
    }
  }

  /** {@return the priority of the first holder} */
  public P priority() {
    return holders.getFirst().priority();
  }

  /** {@return the stack of the first holder} */
  public List<StackTraceElement> stack() {
    return holders.getFirst().stack();
  }

  /** What a stall holds. */
  public enum Kind {
    /** One body holds a worker, or the turn of the {@code threads} pool. */
    WORKER,
    /** Every slot is held, and Threaded tasks wait for one. */
    BUDGET,
    /**
     * The holders wait for each other in a cycle of mutexes. Each one's {@link RunningTask#thread}
     * also says what it holds and wants.
     */
    DEADLOCK
  }
}
