package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.io.nio.internal.socket.Connector;
import duppy.io.nio.internal.scheduling.Scheduling;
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
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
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

  private Connection connectWith(Connector.Resolver resolver, int port, Duration timeout)
      throws IOException {
    Scheduling<?> scheduling =
        new Scheduling<>(scheduler, Priority.immediate(), Priority.threaded(9));
    SocketAddress name = InetSocketAddress.createUnresolved("localhost", port);
    return io.connection(new Connector(scheduling, resolver).connect(name, timeout));
  }

  @Test
  void aLookUpThatHangsHoldsNoWorkerAndTimesOut() {
    Semaphore answer = new Semaphore(0);
    Connector.Resolver hanging =
        host -> {
          answer.acquireUninterruptibly();
          throw new UnknownHostException(host);
        };
    compute(() ->
        assertThatThrownBy(() -> connectWith(hanging, 1, SHORT))
            .isInstanceOf(SocketTimeoutException.class)
            .hasMessageContaining("localhost"));
    answer.release(2);
    compute(() ->
        assertThatThrownBy(() -> connectWith(hanging, 1, LONG))
            .isInstanceOf(UnknownHostException.class));
  }

  @Test
  void theNextAddressIsTriedWhenOneRefuses() throws IOException {
    Listener listener = listen();
    InetAddress other = InetAddress.ofLiteral("::1");
    assumeTrue(NetworkInterface.getByInetAddress(other) != null, "IPv6 is off");
    closeLater(SocketChannel.open()).bind(new InetSocketAddress(other, listener.port()));
    Connector.Resolver both = _ -> new InetAddress[] {other, ANY_PORT.getAddress()};
    talksWithHalfClose(listener, () -> connectWith(both, listener.port(), LONG));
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

  @Test
  void aLookUpThatTimesOutWaitingForASlotLeavesNothingQueued() {
    Semaphore slots = new Semaphore(0);
    for (int slot = 0; slot < 64; slot++) {
      scheduler.submit(Priority.threaded(0), slots::acquireUninterruptibly);
    }
    try {
      compute(() ->
          assertThatThrownBy(() -> connectWith(InetAddress::getAllByName, 1, SHORT))
              .isInstanceOf(SocketTimeoutException.class));
      assertThat(scheduler.snapshot().counts()).noneMatch(count -> count.rank() == 9);
    } finally {
      slots.release(64);
    }
  }
}
