package duppy.io.nio.internal.flow;

import duppy.api.Event;
import duppy.io.nio.internal.transport.Unread;
import java.nio.channels.SocketChannel;
import java.time.Duration;

/** The wait between ending a stream and closing its socket, so that the peer gets all of it. */
public final class Linger {
  private static final Event SILENCE = Event.delay(Duration.ofSeconds(5));
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private Linger() {}

  /** Parks and discards input, until the peer ends its own stream, falls silent, or takes long. */
  public static void run(Link link) {
    SocketChannel socket = link.transport().socket().orElse(null);
    if (socket == null) {
      return;
    }
    Scheduling<?> scheduling = link.scheduling();
    Duration deadline = scheduling.after(LONGEST);
    Event input = Event.read(socket);
    boolean heard = true;
    while (Unread.discard(socket) && heard && !scheduling.reached(deadline)) {
      heard =
          scheduling.scheduler().await(input, SILENCE, Event.deadline(deadline)).contains(input);
    }
  }
}
