package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duppy.api.Computation;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectTest extends SocketFixture {
  private void talksWithHalfClose(Listener listener, Callable<Connection> connect) {
    Computation<?> server =
        runUntilParked(() -> {
          try (Connection client = listener.accept()) {
            client.write("got " + new String(client.readToEnd(99), UTF_8));
          }
        });
    compute(() -> {
      try (Connection connection = connect.call()) {
        assertThat(connection.remoteAddress()).isEqualTo(listener.address());
        connection.write("this");
        connection.shutdownOutput();
        assertThat(connection.readToEnd(99)).asString(UTF_8).isEqualTo("got this");
      }
    });
    server.join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "localhost", " LocalHost\n"})
  void connectsByAddressOrName(String host) throws IOException {
    Listener listener = listen();
    talksWithHalfClose(listener, () -> io.connect(host, listener.port(), LONG));
  }

  @ParameterizedTest
  @ValueSource(strings = {"::1", "[::1]"})
  void connectsOverIpv6(String host) throws IOException {
    InetAddress loopback = InetAddress.ofLiteral("::1");
    assumeTrue(NetworkInterface.getByInetAddress(loopback) != null, "IPv6 is off");
    Listener listener = closeLater(io.listen(new InetSocketAddress(loopback, 0)));
    talksWithHalfClose(listener, () -> io.connect(host, listener.port(), LONG));
  }

  @Test
  void connectsOverAUnixSocketWhoseFileGoesWithTheListener(@TempDir Path folder)
      throws IOException {
    UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("s"));
    Listener listener = io.listen(address);
    assertThatThrownBy(() -> io.listen(address)).isInstanceOf(BindException.class);
    talksWithHalfClose(listener, () -> io.connect(address, LONG));
    listener.close();
    assertThat(address.getPath()).doesNotExist();
    closeLater(io.listen(address));
    listener.close();
    assertThat(address.getPath()).exists();
  }

  @Test
  void aNameIsLookedUpInsideBlockingOnTheOnlyWorker() throws IOException {
    Listener listener = listen();
    talksWithHalfClose(
        listener, () -> scheduler.blocking(() -> io.connect("localhost", listener.port(), LONG)));
  }

  @Test
  void aRefusalNamesTheAddress() throws IOException {
    SocketAddress deaf = closeLater(SocketChannel.open()).bind(ANY_PORT).getLocalAddress();
    compute(() ->
        assertThatThrownBy(() -> io.connect(deaf, LONG))
            .isInstanceOf(ConnectException.class)
            .hasMessageContaining(deaf.toString()));
  }

  @Test
  void aConnectTimesOutWhenTheListenersQueueIsFull() throws IOException {
    assumeTrue(System.getProperty("os.name").equals("Linux"), "others refuse in place of silence");
    SocketAddress full = closeLater(ServerSocketChannel.open()).bind(ANY_PORT, 1).getLocalAddress();
    compute(() ->
        assertThatThrownBy(
                () -> {
                  for (int attempt = 0; attempt < 10; attempt++) {
                    closeLater(io.connect(full, SHORT));
                  }
                })
            .isInstanceOf(SocketTimeoutException.class));
  }

  /** Returns a listener that accepts nobody, and whose queue is full. */
  private ServerSocketChannel silentListener(InetSocketAddress address) throws IOException {
    ServerSocketChannel silent = closeLater(ServerSocketChannel.open()).bind(address, 1);
    for (int queued = 0; queued < 2; queued++) {
      closeLater(SocketChannel.open(silent.getLocalAddress()));
    }
    return silent;
  }

  private static void assertNoAttemptIsLeft(int port) throws IOException {
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      if (Files.exists(table)) {
        // The remote port is followed by the state, and 02 is SYN_SENT.
        assertThat(Files.readString(table)).doesNotContain(":%04X 02 ".formatted(port));
      }
    }
  }

  @Test
  void aSilentAddressDoesNotHoldUpTheNextAndItsAttemptIsClosed() throws Exception {
    assumeLinux();
    Listener listener = listen();
    silentListener(new InetSocketAddress("127.0.0.2", listener.port()));
    String name = TestResolver.nameOf("127.0.0.2", "127.0.0.1");
    finished(
        spawn(() ->
            assertThat(closeLater(io.connect(name, listener.port(), NEVER)).remoteAddress())
                .isEqualTo(listener.address())));
    assertNoAttemptIsLeft(listener.port());
  }

  @Test
  void aShortTimeoutStillTriesEveryAddressAndNamesThem() throws Exception {
    assumeLinux();
    int port = silentListener(ANY_PORT).socket().getLocalPort();
    silentListener(new InetSocketAddress("127.0.0.2", port));
    String name = TestResolver.nameOf("127.0.0.1", "127.0.0.2");
    compute(() ->
        assertThatThrownBy(() -> io.connect(name, port, Duration.ofMillis(240)))
            .isInstanceOf(SocketTimeoutException.class)
            .hasMessageContaining(name + ":" + port)
            .hasMessageContaining("127.0.0.1")
            .hasMessageContaining("127.0.0.2"));
    assertNoAttemptIsLeft(port);
  }

  /** With a pause after each refusal, this would take a minute. */
  @Test
  void aRefusalStartsTheNextAttemptAtOnce() throws Exception {
    assumeLinux();
    Listener listener = listen();
    String name =
        TestResolver.nameOf(
            IntStream.range(0, 240).mapToObj(n -> "127.0.0." + (240 - n)).toArray(String[]::new));
    finished(
        spawn(() ->
            assertThat(closeLater(io.connect(name, listener.port(), NEVER)).remoteAddress())
                .isEqualTo(listener.address())));
  }

  @Test
  void theSecondAttemptIsInTheOtherAddressFamily() throws Exception {
    assumeLinux();
    InetAddress six = InetAddress.ofLiteral("::1");
    assumeTrue(NetworkInterface.getByInetAddress(six) != null, "IPv6 is off");
    int port = listen().port();
    Listener other = closeLater(io.listen(new InetSocketAddress(six, port)));
    String name = TestResolver.nameOf("127.0.0.2", "127.0.0.1", "::1");
    talksWithHalfClose(other, () -> io.connect(name, port, LONG));
  }

  @Test
  void badAddressesAndChannelsAreRefusedAtOnce() throws IOException {
    SocketAddress unresolved = InetSocketAddress.createUnresolved("localhost", 0);
    assertThatThrownBy(() -> io.listen(unresolved)).isInstanceOf(UnknownHostException.class);
    assertThatThrownBy(() -> io.udp(unresolved)).isInstanceOf(UnknownHostException.class);
    assertThatThrownBy(() -> io.connect(" ", 1, LONG)).isInstanceOf(UnknownHostException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> io.connect("127.0.0.1", 65_536, LONG));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> io.listen(closeLater(ServerSocketChannel.open())));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> io.transport(closeLater(SocketChannel.open())));
  }
}
