package duppy.io.nio;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every failure to connect, listen, accept, send or receive keeps its type and names the address.
 */
class ErrorMessageTest extends SocketFixture {
  private void assertNames(SocketAddress address, Class<?> type, Steps failing) {
    compute(() ->
        assertThatThrownBy(failing::run)
            .isInstanceOf(type)
            .hasMessageContaining(address.toString()));
  }

  @Test
  void aPathThatCannotBeUsedIsNamed(@TempDir Path folder) {
    for (String name : new String[] {"missing/s", "s".repeat(200)}) {
      SocketAddress address = UnixDomainSocketAddress.of(folder.resolve(name));
      assertNames(address, SocketException.class, () -> io.listen(address));
      assertNames(address, SocketException.class, () -> io.connect(address, LONG));
      assertNames(address, UnsupportedAddressTypeException.class, () -> io.udp(address));
    }
  }

  @Test
  void aClosedListenerIsNamed() throws IOException {
    Listener listener = listen();
    listener.close();
    assertNames(listener.address(), ClosedChannelException.class, listener::accept);
  }

  @Test
  void aDatagramThatCannotBeSentNamesItsRecipient() throws IOException {
    UdpSocket socket = closeLater(io.udp(ANY_PORT));
    SocketAddress recipient = closeLater(io.udp(ANY_PORT)).address();
    assertNames(
        recipient,
        SocketException.class,
        () -> socket.send(ByteBuffer.allocate(70_000), recipient));
    socket.close();
    assertNames(
        recipient,
        ClosedChannelException.class,
        () -> socket.trySend(ByteBuffer.allocate(1), recipient));
    assertNames(
        socket.address(),
        ClosedChannelException.class,
        () -> socket.tryReceive(ByteBuffer.allocate(1)));
  }

  @Test
  void aConnectedUdpSocketNamesThePeerThatIsGone() throws IOException {
    UdpSocket gone = io.udp(ANY_PORT);
    InetSocketAddress peer = (InetSocketAddress) gone.address();
    UdpSocket socket = closeLater(io.udp(DatagramChannel.open().bind(ANY_PORT).connect(peer)));
    gone.close();
    socket.trySend(ByteBuffer.allocate(1), peer);
    assertNames(
        peer, PortUnreachableException.class, () -> socket.receive(ByteBuffer.allocate(1), LONG));
  }
}
