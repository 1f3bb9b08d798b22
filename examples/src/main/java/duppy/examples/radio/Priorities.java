package duppy.examples.radio;

import duppy.api.Priority;

/** All of the radio's work, most urgent first. */
final class Priorities {
  /** Makes 20 ms of sound. Nothing else has this rank, so the rank's lateness is the clock's. */
  static final Priority CLOCK = Priority.direct(0);

  /** Moves sound from sources to listeners. */
  static final Priority AUDIO = Priority.direct(8);

  /** Reads requests. Direct, so that they wait behind the sound. */
  static final Priority REQUESTS = Priority.direct(16);

  /** Whatever may take milliseconds, and so must leave the workers. */
  static final Priority SLOW = Priority.threaded(16);

  /** The made-up load of {@code --busy}. */
  static final Priority BUSY = Priority.direct(63);

  private Priorities() {}
}
