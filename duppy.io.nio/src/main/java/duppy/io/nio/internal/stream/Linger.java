package duppy.io.nio.internal.stream;

import duppy.api.Event;
import duppy.io.nio.internal.socket.UnreadInput;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;

/** The wait between ending a stream and closing its socket, so that the peer gets all of it. */
public final class Linger {
  private static final Event SILENCE = Event.delay(Duration.ofSeconds(5));
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private final ParkingTransport parking;
  private final Duration deadline;

  /** Takes over the connection's input. Its reader waits for {@code closed}, and then fails. */
  public Linger(ParkingTransport parking, Event closed) {
    this.parking = parking;
    deadline = parking.scheduling().after(LONGEST);
    parking.holdReaderUntil(closed);
  }

  /**
   * Discards input, and returns what to wait for next: nothing once the peer has ended its own
   * stream, has fallen silent, or has taken too long.
   */
  public List<Event> discardInput(List<Event> fired) {
    SocketChannel socket = parking.transport().socket().orElse(null);
    return socket == null
            || !UnreadInput.discard(socket)
            || fired.equals(List.of(SILENCE))
            || parking.scheduling().reached(deadline)
        ? List.of()
        : List.of(Event.read(socket), SILENCE, Event.deadline(deadline));
  }
}
