package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import java.io.IOException;
import java.net.BindException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UdpSocketTest extends SocketFixture {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 9_000})
  void aDatagramArrivesWholeWithItsSender(int length) throws IOException {
    UdpSocket sender = closeLater(io.udp(ANY_PORT));
    UdpSocket receiver = closeLater(io.udp(ANY_PORT));
    ByteBuffer target = ByteBuffer.allocate(65_535);
    Computation<?> receiving =
        runUntilParked(() -> assertThat(receiver.receive(target)).isEqualTo(sender.address()));
    compute(() -> sender.send(ByteBuffer.wrap(noise(length)), receiver.address()));
    receiving.join();
    assertThat(target.flip()).isEqualTo(ByteBuffer.wrap(noise(length)));
  }

  @Test
  void withNoDatagramATryIsEmptyAndAReceiveTimesOut() throws IOException {
    UdpSocket socket = closeLater(io.udp(ANY_PORT));
    ByteBuffer target = ByteBuffer.allocate(2);
    assertThat(socket.tryReceive(target)).isEmpty();
    compute(() ->
        assertThatThrownBy(() -> socket.receive(target, SHORT))
            .isInstanceOf(SocketTimeoutException.class));
    assertThat(socket.trySend(UTF_8.encode("cut"), socket.address())).isTrue();
    compute(() -> socket.receive(target, LONG));
    assertThat(target.array()).asString(UTF_8).isEqualTo("cu");
  }

  @Test
  void anOversizedDatagramIsRefused() throws IOException {
    UdpSocket socket = closeLater(io.udp(ANY_PORT));
    assertThatThrownBy(() -> socket.trySend(ByteBuffer.allocate(70_000), socket.address()))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aCloseWakesTheReceiverAndFreesThePort() throws IOException {
    UdpSocket socket = io.udp(ANY_PORT);
    Computation<?> receiving =
        runUntilParked(() ->
            assertThatThrownBy(() -> socket.receive(ByteBuffer.allocate(1)))
                .isInstanceOf(ClosedChannelException.class));
    assertThatThrownBy(() -> io.udp(socket.address())).isInstanceOf(BindException.class);
    socket.close();
    io.udp(socket.address()).close();
    receiving.join();
  }
}
