package duppy.io.nio.internal.flow;

import duppy.api.Event;
import duppy.io.nio.internal.transport.Unread;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;

/** The wait between ending a stream and closing its socket, so that the peer gets all of it. */
public final class Linger {
  private static final Event SILENCE = Event.delay(Duration.ofSeconds(5));
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private final Link link;
  private final Duration deadline;

  /** Takes the link's input over. Its reader waits for {@code closed}, and then fails. */
  public Linger(Link link, Event closed) {
    this.link = link;
    deadline = link.scheduling().after(LONGEST);
    link.holdReaderUntil(closed);
  }

  /**
   * Discards input, and returns what to wait for next: nothing once the peer has ended its own
   * stream, has fallen silent, or has taken too long.
   */
  public List<Event> step(List<Event> fired) {
    SocketChannel socket = link.transport().socket().orElse(null);
    return socket == null
            || !Unread.discard(socket)
            || fired.equals(List.of(SILENCE))
            || link.scheduling().reached(deadline)
        ? List.of()
        : List.of(Event.read(socket), SILENCE, Event.deadline(deadline));
  }
}
