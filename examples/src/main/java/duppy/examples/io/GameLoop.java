package duppy.examples.io;

import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Tick;
import duppy.io.nio.UdpSocket;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A tug of war at 50 ticks a second. Players send "left" or "right", and hear the tick's number and
 * the rope's position on every tick until they have been quiet for five seconds.
 */
public final class GameLoop {
  private static final int MAX_PLAYERS = 64;
  private static final int MAX_MOVES_PER_TICK = 256;
  private static final int MAX_QUIET_TICKS = 250;

  // Ticks never overlap, so none of this needs a lock.
  private final UdpSocket socket;
  private final ByteBuffer datagram = ByteBuffer.allocate(64);
  private final Map<SocketAddress, Long> lastHeard = new HashMap<>();
  private long ticks;
  private long rope;

  private GameLoop(UdpSocket socket) {
    this.socket = socket;
  }

  /** A simulation must take every step, so missed ticks are caught up. */
  public static Handle start(Scheduler<Priority> scheduler, UdpSocket socket) {
    GameLoop game = new GameLoop(socket);
    return scheduler.every(
        Priority.direct(0), Duration.ofMillis(20), Tick.Missed.CATCH_UP, _ -> game.step());
  }

  private void step() throws IOException {
    ticks++;
    // The bound keeps a flood from making the tick long.
    for (int moves = 0; moves < MAX_MOVES_PER_TICK; moves++) {
      Optional<SocketAddress> player = socket.tryReceive(datagram.clear());
      if (player.isEmpty()) {
        break;
      }
      play(player.get(), US_ASCII.decode(datagram.flip()).toString());
    }
    lastHeard.values().removeIf(tick -> ticks - tick > MAX_QUIET_TICKS);
    ByteBuffer state = US_ASCII.encode(ticks + " " + rope + "\n");
    for (SocketAddress player : lastHeard.keySet()) {
      socket.trySend(state.rewind(), player); // If it is lost, the next one replaces it.
    }
  }

  private void play(SocketAddress player, String move) {
    int pull =
        switch (move.strip().toLowerCase(Locale.ROOT)) {
          case "left" -> -1;
          case "right" -> 1;
          default -> 0;
        };
    if (pull != 0 && (lastHeard.size() < MAX_PLAYERS || lastHeard.containsKey(player))) {
      lastHeard.put(player, ticks);
      rope += pull;
    }
  }
}
