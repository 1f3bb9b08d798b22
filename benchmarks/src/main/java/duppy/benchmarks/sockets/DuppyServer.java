package duppy.benchmarks.sockets;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import duppy.io.nio.Marker;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;

/** A computation for each connection, in direct style. */
final class DuppyServer implements Server {
  private static final Marker END = Marker.of(END_OF_REQUEST);

  private final ByteBuffer sharedReply = Server.directReply();
  private final Scheduler<Priority> scheduler;
  private final Listener listener;
  private final Traffic traffic;

  DuppyServer(Scheduler<Priority> scheduler, Traffic traffic) throws IOException {
    this.scheduler = scheduler;
    this.traffic = traffic;
    this.listener = Io.of(scheduler).listen(Server.anyLoopbackPort());
    scheduler.spawn(Priority.immediate(), this::accept);
  }

  private boolean accept() throws IOException {
    try (listener) {
      while (true) {
        Connection client = listener.accept();
        traffic.opened.increment();
        scheduler.spawn(Priority.immediate(), () -> serve(client));
      }
    }
  }

  private boolean serve(Connection client) {
    ByteBuffer reply = sharedReply.duplicate();
    try (client) {
      client.setOption(StandardSocketOptions.TCP_NODELAY, true);
      client.setOption(StandardSocketOptions.SO_LINGER, 0);
      for (boolean first = true; ; first = false) {
        client.readUntil(END, REQUEST_LIMIT);
        traffic.request(first);
        client.write(reply.clear());
      }
    } catch (IOException clientLeft) {
      traffic.closed.increment();
      return true;
    }
  }

  @Override
  public int port() {
    return listener.port();
  }

  @Override
  public void close() {
    scheduler.close();
  }
}
