package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.api.Priority;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

/** The code that docs/sockets.md shows. */
class ManualSamplesTest extends SocketFixture {
  private final List<Outbox> audience = new CopyOnWriteArrayList<>();

  private void serve(Listener listener) throws IOException {
    while (true) {
      Connection client = listener.accept();
      scheduler.launch(Priority.immediate(), () -> echo(client));
    }
  }

  private void echo(Connection client) throws IOException {
    try (client) {
      client.setIdleTimeout(Duration.ofSeconds(30));
      while (!client.atEnd()) {
        client.write(client.readLine(8192) + "\n");
      }
    }
  }

  @Test
  void theEchoServerEchoes() throws IOException {
    Io io = Io.of(scheduler);
    Listener listener = io.listen(new InetSocketAddress("localhost", 0));
    scheduler.launch(Priority.immediate(), () -> serve(listener));
    closeLater(listener);
    compute(() -> {
      Connection connection = closeLater(io.connect(listener.address(), LONG));
      connection.write("one\r\ntwo\n");
      connection.shutdownOutput();
      assertThat(connection.readToEnd(99)).asString(UTF_8).isEqualTo("one\ntwo\n");
    });
  }

  private void broadcast(ByteBuffer chunk) {
    audience.removeIf(outbox -> !outbox.offer(chunk));
  }

  @Test
  void aBroadcastReachesTheLivingAndForgetsTheRest() throws IOException {
    List<Pair> pairs = List.of(pair(), pair());
    pairs.forEach(pair -> audience.add(pair.server().outbox(99)));
    pairs.getFirst().server().close();
    broadcast(UTF_8.encode("news\n"));
    assertThat(audience).hasSize(1);
    compute(() -> assertThat(pairs.getLast().client().readLine(9)).isEqualTo("news"));
  }

  private void awaitAndHandOver(SocketChannel channel) throws IOException {
    scheduler.await(Event.read(channel));
    Io.deregister(channel);
    channel.configureBlocking(true);
  }

  @Test
  void aChannelGoesBackToBlockingMode() throws IOException {
    Listener listener = listen();
    SocketChannel channel = closeLater(SocketChannel.open(listener.address()));
    channel.configureBlocking(false);
    spawn(() -> closeLater(listener.accept()).write("x"));
    compute(() -> awaitAndHandOver(channel));
    assertThat(channel.socket().getInputStream().read()).isEqualTo('x');
  }

  private String greeting(SSLContext context, String host, int port) throws IOException {
    try (Connection server = io.connect(host, port, Duration.ofSeconds(10))) {
      server.startTls(Tls.client(context, host, port), Duration.ofSeconds(10));
      server.setDeadline(Duration.ofSeconds(10));
      return server.readLine(1024);
    }
  }

  @Test
  void theTlsClientIsGreeted() throws IOException {
    SSLContext context = TestCertificate.context();
    Listener listener = listen();
    spawn(() -> {
      Connection client = closeLater(listener.accept());
      client.startTls(Tls.server(context), LONG);
      client.write("welcome\n");
    });
    compute(() -> assertThat(greeting(context, "localhost", listener.port())).isEqualTo("welcome"));
  }
}
