package duppy.web.shop;

import java.time.Duration;
import java.util.Locale;

/**
 * How the shop runs.
 *
 * @param queryTime the least time that a query takes
 * @param semaphore how many reports may run at once, or 0 for no semaphore
 */
record Options(int port, Threads threads, DatabaseUrl database, Duration queryTime, int semaphore) {
  /** Whether nothing but the port was chosen. */
  boolean areDefaults() {
    return threads == Threads.RANKED
        && database.text().startsWith("jdbc:h2:mem:")
        && queryTime.isZero()
        && semaphore == 0;
  }

  /** What runs the requests. */
  enum Threads {
    RANKED,
    VIRTUAL,
    PLATFORM;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
