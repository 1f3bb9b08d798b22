package duppy.benchmarks.sockets;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.tick.TickLog;
import duppy.benchmarks.tick.Ticker;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;

/** A computation for each connection, in direct style. It reuses its buffers. */
final class DuppyServer implements TickingServer {
  static final Priority DIRECT = Priority.direct(10);

  /** An accept loop steps aside now and then, and must not queue behind every busy connection. */
  private static final Priority ACCEPTING = Priority.direct(1);

  private final ByteBuffer sharedReply = Server.directReply();
  private final Scheduler<Priority> scheduler;
  private final Priority priority;
  private final Listener listener;
  private final Traffic traffic;

  DuppyServer(Scheduler<Priority> scheduler, Priority priority, Traffic traffic)
      throws IOException {
    this.scheduler = scheduler;
    this.priority = priority;
    this.traffic = traffic;
    this.listener = Io.of(scheduler).listen(Server.anyLoopbackPort());
    scheduler.launch(ACCEPTING, this::accept);
  }

  private void accept() throws IOException {
    try (listener) {
      while (true) {
        Connection client = listener.accept();
        scheduler.launch(priority, () -> serve(client));
      }
    }
  }

  private void serve(Connection client) {
    Traffic.Peer peer = traffic.open();
    RequestScanner scanner = new RequestScanner();
    ByteBuffer input = ByteBuffer.allocateDirect(INPUT_BYTES);
    // A call with one buffer would make this array each time.
    ByteBuffer[] reply = {sharedReply.duplicate()};
    try (client) {
      client.setOption(StandardSocketOptions.SO_LINGER, 0);
      client.setIdleTimeout(IDLE_TIMEOUT);
      while (client.read(input.clear()) >= 0) {
        for (int left = scanner.requestsIn(input, input.position()); left > 0; left--) {
          peer.request();
          reply[0].clear();
          client.write(reply);
        }
      }
    } catch (IOException clientLeft) {
      // wrk resets the connections on which it has left a reply unread.
    }
    traffic.closed.increment();
  }

  @Override
  public Ticker tick(TickLog log) {
    return Ticker.duppy(scheduler, log);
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
