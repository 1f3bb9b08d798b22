package duppy.io.nio;

import static java.net.StandardProtocolFamily.UNIX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnixSocketTest extends SocketFixture {
  @TempDir Path folder;
  private Path path;
  private UnixDomainSocketAddress address;

  @BeforeEach
  void chooseAPath() {
    assumeLinux();
    path = folder.resolve("s");
    address = UnixDomainSocketAddress.of(path);
  }

  /** The JDK's close leaves the file, as a killed process does. */
  private static void leaveDeadSocket(Path at) throws IOException {
    ServerSocketChannel.open(UNIX).bind(UnixDomainSocketAddress.of(at)).close();
  }

  private ServerSocketChannel listenWithFullQueue(Path at) throws IOException {
    ServerSocketChannel full = closeLater(ServerSocketChannel.open(UNIX));
    full.bind(UnixDomainSocketAddress.of(at), 1);
    for (int queued = 0; queued < 2; queued++) {
      closeLater(SocketChannel.open(full.getLocalAddress()));
    }
    return full;
  }

  private void assertListenIsRefused() {
    assertThatThrownBy(() -> io.listen(address))
        .isInstanceOf(BindException.class)
        .hasMessageContaining(path.toString());
  }

  @Test
  void aConnectToAFullQueueWaitsForRoomOrItsDeadline() throws Exception {
    ServerSocketChannel full = listenWithFullQueue(path);
    compute(() ->
        assertThatThrownBy(() -> io.connect(address, SHORT))
            .isInstanceOf(SocketTimeoutException.class)
            .hasMessageContaining(path.toString()));
    Computation<?> waiting = runUntilParked(() -> io.connect(address, NEVER).close());
    assertThat(waiting.result().isDone()).isFalse();
    full.accept().close();
    finished(waiting);
  }

  /** Outside a computation, a connect that waited would throw something else. */
  @Test
  void aConnectToAMissingOrDeadSocketFailsAtOnce() throws IOException {
    assertThatThrownBy(() -> io.connect(address, NEVER))
        .isInstanceOf(SocketException.class)
        .hasMessageContaining(path.toString());
    leaveDeadSocket(path);
    assertThatThrownBy(() -> io.connect(address, NEVER))
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining(path.toString());
  }

  @Test
  void aDeadSocketsFileIsReplaced() throws IOException {
    leaveDeadSocket(path);
    try (Listener listener = io.listen(address)) {
      Pair pair = pair(listener);
      pair.client().write("alive\n");
      compute(() -> assertThat(pair.server().readLine(9)).isEqualTo("alive"));
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void ofSeveralThatFindADeadSocketOneListens() throws Exception {
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      for (int round = 0; round < 20; round++) {
        leaveDeadSocket(path);
        Callable<Listener> listen = () -> closeLater(io.listen(address));
        List<Future<Listener>> winners =
            threads.invokeAll(Stream.generate(() -> listen).limit(4).toList()).stream()
                .filter(outcome -> outcome.state() == Future.State.SUCCESS)
                .toList();
        assertThat(winners).hasSize(1);
        winners.getFirst().get().close();
      }
    }
  }

  @Test
  void aLiveListenerKeepsItsFileAndSeesNoProbe() throws IOException {
    ServerSocketChannel live = closeLater(ServerSocketChannel.open(UNIX)).bind(address);
    live.configureBlocking(false);
    assertListenIsRefused();
    assertThat(live.accept()).isNull();
    assertThat(path).exists();
  }

  /** The system knows it by another path, as it does one that was bound in another container. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLiveListenerThatWasBoundElsewhereKeepsItsFile(boolean full) throws IOException {
    Path original = folder.resolve("original");
    if (full) {
      listenWithFullQueue(original);
    } else {
      closeLater(ServerSocketChannel.open(UNIX)).bind(UnixDomainSocketAddress.of(original));
    }
    Files.move(original, path);
    assertListenIsRefused();
    assertThat(path).exists();
  }

  @Test
  void aSocketThatIsBoundAndDoesNotListenKeepsItsFile() throws IOException {
    closeLater(SocketChannel.open(UNIX)).bind(address);
    assertListenIsRefused();
    assertThat(path).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "directory", "link"})
  void whatIsNoSocketIsNeverRemoved(String kind) throws IOException {
    leaveDeadSocket(folder.resolve("dead"));
    switch (kind) {
      case "file" -> Files.createFile(path);
      case "directory" -> Files.createDirectory(path);
      default -> Files.createSymbolicLink(path, folder.resolve("dead"));
    }
    assertListenIsRefused();
    assertThat(Files.exists(path, LinkOption.NOFOLLOW_LINKS)).isTrue();
  }

  @Test
  void aCloseLeavesAFileThatHasTakenTheListenersPlace() throws IOException {
    Listener replaced = io.listen(address);
    Files.delete(path);
    closeLater(io.listen(address));
    replaced.close();
    assertThat(path).exists();
  }
}
