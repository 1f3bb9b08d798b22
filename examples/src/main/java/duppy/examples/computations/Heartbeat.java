package duppy.examples.computations;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import java.io.IOException;
import java.time.Duration;

/** A computation that runs until it is cancelled, and then still says goodbye. */
public final class Heartbeat {
  private Heartbeat() {}

  public static void beat(Scheduler<Priority> scheduler, Connection peer) throws IOException {
    try (peer) {
      try {
        while (true) {
          peer.write("alive\n");
          scheduler.reschedule(Priority.direct(4), Duration.ofSeconds(1));
        }
      } finally {
        scheduler.shielded(
            Duration.ofSeconds(2),
            () -> {
              peer.write("bye\n");
              return peer.atEnd();
            });
      }
    }
  }
}
