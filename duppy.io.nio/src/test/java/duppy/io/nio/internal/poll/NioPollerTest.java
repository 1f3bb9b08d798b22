package duppy.io.nio.internal.poll;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NioPollerTest {
  private static final long LONG_MILLIS = 30_000;

  private final AtomicInteger told = new AtomicInteger();
  private final Runnable watcher = told::incrementAndGet;
  private Selector selector;
  private NioPoller poller;
  private ServerSocketChannel listener;
  private SocketChannel channel;
  private SocketChannel peer;

  @BeforeEach
  void open() throws IOException {
    selector = Selector.open();
    poller = new NioPoller(selector);
    listener =
        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    peer = SocketChannel.open(listener.getLocalAddress());
    channel = listener.accept();
    channel.configureBlocking(false);
  }

  @AfterEach
  void close() throws IOException {
    for (Closeable resource : List.of(poller, listener, channel, peer)) {
      resource.close();
    }
  }

  /** A poll that finds nothing lasts its whole timeout; one that spins does not. */
  private void assertSettles() throws IOException {
    poller.poll(1);
    long began = System.nanoTime();
    assertThat(poller.poll(30)).isFalse();
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(20));
  }

  @Test
  void aRoundOfRequestAndReplyLeavesTheInterestAlone() throws IOException {
    for (int round = 1; round <= 3; round++) {
      assertThat(poller.watch(channel, OP_READ, watcher)).isEqualTo(round == 1);
      assertThat(poller.poll(0)).isFalse();
      peer.write(ByteBuffer.allocate(1));
      assertThat(poller.poll(LONG_MILLIS)).isTrue();
      assertThat(told).hasValue(round);
      assertThat(channel.read(ByteBuffer.allocate(1))).isOne();
      assertThat(channel.keyFor(selector).interestOps()).isEqualTo(OP_READ);
    }
  }

  @Test
  void aReaderThatIsSlowToComeBackKeepsItsInterestForAWhile() throws IOException {
    peer.write(ByteBuffer.allocate(1));
    for (int round = 0; round < 20; round++) {
      assertThat(poller.watch(channel, OP_READ, watcher)).isEqualTo(round == 0);
      assertThat(poller.poll(LONG_MILLIS)).isTrue();
      assertThat(poller.poll(0)).isFalse();
      assertThat(poller.poll(0)).isFalse();
    }
    for (int poll = 0; poll < 20; poll++) {
      poller.poll(0);
    }
    assertThat(channel.keyFor(selector).interestOps()).isZero();
  }

  @Test
  void aWritableSocketAtItsEndWithNoWatcherDoesNotSpin() throws IOException {
    peer.shutdownOutput();
    for (int operation : new int[] {OP_READ, OP_WRITE}) {
      poller.watch(channel, operation, watcher);
      assertThat(poller.poll(LONG_MILLIS)).isTrue();
    }
    assertSettles();
    assertThat(told).hasValue(2);
    assertThat(poller.watch(channel, OP_READ, watcher)).isTrue();
    assertThat(poller.poll(LONG_MILLIS)).isTrue();
  }

  @Test
  void allWatchersOfAnOperationAreToldInOrderAndNoOthers() throws IOException {
    List<String> heard = new ArrayList<>();
    Runnable forgotten = () -> heard.add("forgotten");
    poller.watch(channel, OP_WRITE, forgotten);
    poller.watch(channel, OP_READ, () -> heard.add("reader"));
    poller.watch(channel, OP_WRITE, () -> heard.add("first"));
    poller.watch(channel, OP_WRITE, forgotten);
    poller.unwatch(channel, forgotten);
    poller.watch(channel, OP_WRITE, () -> heard.add("second"));
    poller.poll(LONG_MILLIS);
    assertSettles();
    assertThat(heard).containsExactly("first", "second");
    peer.write(ByteBuffer.allocate(1));
    poller.poll(LONG_MILLIS);
    assertThat(heard).containsExactly("first", "second", "reader");
  }

  @Test
  void aClosedChannelOrPollerIsReadyAtOnce() throws IOException {
    poller.watch(channel, OP_READ, () -> {});
    channel.close();
    peer.configureBlocking(false).close();
    assertThat(poller.watch(channel, OP_READ, watcher)).isFalse();
    assertThat(poller.watch(peer, OP_READ, watcher)).isFalse();
    assertThat(told).hasValue(2);
    poller.watch(listener.configureBlocking(false), OP_ACCEPT, watcher);
    poller.close();
    poller.wakeUp();
    assertThat(poller.watch(listener, OP_ACCEPT, watcher)).isFalse();
    assertThat(told).hasValue(4);
  }

  @Test
  void aReportedCloseTellsTheWatchersAndSaysWhoHoldsTheDescriptor() throws IOException {
    poller.watch(channel, OP_READ, watcher);
    channel.close();
    peer.close();
    assertThat(poller.closed(channel)).isTrue();
    assertThat(poller.closed(peer)).isFalse();
    assertThat(told).hasValue(1);
    poller.poll(0);
    assertThat(poller.closed(channel)).isFalse();
  }

  @Test
  void aChannelThatTurnsBlockingBeforeItIsRegisteredAgainEndsItsWatch() throws IOException {
    poller.watch(channel, OP_READ, () -> {});
    poller.deregister(channel);
    poller.watch(channel, OP_READ, watcher);
    channel.configureBlocking(true);
    assertThat(poller.poll(LONG_MILLIS)).isTrue();
    assertThat(told).hasValue(1);
    assertSettles();
  }

  @Test
  void aPlainCloseIsNoticedByPolling() throws IOException {
    poller.watch(channel, OP_READ, watcher);
    poller.watch(listener.configureBlocking(false), OP_ACCEPT, watcher);
    channel.close();
    assertThat(poller.poll(0)).isTrue();
    listener.close();
    assertThat(poller.poll(500)).isTrue();
    assertThat(told).hasValue(2);
  }

  @Test
  void aConnectedChannelWithNoRoomHasNoConnectToWaitFor() throws IOException {
    while (channel.write(ByteBuffer.allocate(1 << 16)) > 0) {}
    assertThat(poller.watch(channel, OP_CONNECT, watcher)).isFalse();
    assertThat(told).hasValue(1);
    assertSettles();
  }

  @ParameterizedTest
  @CsvSource({"8, true", "8, false", "4, true", "4, false", "1, true", "1, false"})
  void aConnectingChannelNeverSpinsOrHangsWhoeverFinishesIt(int operation, boolean finishFirst)
      throws IOException {
    try (SocketChannel connecting = SocketChannel.open()) {
      connecting.configureBlocking(false);
      assumeTrue(!connecting.connect(listener.getLocalAddress()), "it connected at once");
      poller.watch(connecting, operation, watcher);
      try (SocketChannel accepted = listener.accept()) {
        accepted.write(ByteBuffer.allocate(1));
        if (finishFirst) {
          assertThat(connecting.finishConnect()).isTrue();
        }
        assertThat(poller.poll(LONG_MILLIS)).isTrue();
        assertSettles();
        assertThat(connecting.finishConnect()).isTrue();
        assertSettles();
        assertThat(told).hasValue(1);
      }
    }
  }

  @Test
  void aWatchThatRacesACloseAndAPollIsToldExactlyOnce() throws Exception {
    int rounds = 2_000;
    Semaphore heard = new Semaphore(0);
    AtomicBoolean done = new AtomicBoolean();
    try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
      Future<?> polling =
          threads.submit(() -> {
            while (!done.get()) {
              poller.poll(LONG_MILLIS);
            }
            return null;
          });
      try {
        for (int round = 0; round < rounds; round++) {
          SelectableChannel raced = DatagramChannel.open().configureBlocking(false);
          CyclicBarrier together = new CyclicBarrier(2);
          Future<Boolean> closing =
              threads.submit(() -> {
                together.await();
                raced.close();
                return poller.closed(raced);
              });
          together.await();
          poller.watch(raced, OP_READ, heard::release);
          poller.wakeUp();
          closing.get();
          heard.acquire();
        }
      } finally {
        done.set(true);
        poller.wakeUp();
      }
      polling.get();
    }
    assertThat(heard.availablePermits()).isZero();
  }
}
