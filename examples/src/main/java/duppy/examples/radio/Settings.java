package duppy.examples.radio;

import java.time.Duration;

/**
 * How a station behaves.
 *
 * @param password what the user {@code source} must give
 * @param busyTasks how many tasks of made-up load circulate
 * @param batch how long a source's sound is gathered between two rounds of sending
 * @param patience how long a request may take, and a source or a listener may stay idle
 * @param maxListeners for each mount
 * @param maxSources for the whole station
 */
record Settings(
    String password,
    int busyTasks,
    Duration batch,
    Duration patience,
    int maxListeners,
    int maxSources) {

  Settings(String password, int busyTasks, Duration batch) {
    this(password, busyTasks, batch, Duration.ofSeconds(10), 50_000, 256);
  }
}
