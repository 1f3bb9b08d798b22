package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxTest extends SocketFixture {
  /** The producer is this thread, on which any attempt to park would throw. */
  @Test
  void aClientThatNeverReadsIsDroppedAtItsCapAndNineGetEveryByte() throws IOException {
    List<Pair> pairs = new ArrayList<>();
    List<Outbox> outboxes = new ArrayList<>();
    for (int index = 0; index < 10; index++) {
      pairs.add(narrowPair());
      outboxes.add(pairs.get(index).server().outbox(100_000));
    }
    Outbox deaf = outboxes.getFirst();
    for (int round = 0; round < 60; round++) {
      byte[] bytes = noise(20_000 + round);
      ByteBuffer chunk = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
      assertThat(deaf.offer(chunk)).isEqualTo(deaf.failure().isEmpty());
      assertThat(deaf.pending()).isLessThanOrEqualTo(100_000);
      for (int index = 1; index < 10; index++) {
        Connection client = pairs.get(index).client();
        assertThat(outboxes.get(index).offer(chunk)).isTrue();
        assertThat(scheduler.blocking(() -> client.readBytes(bytes.length))).isEqualTo(bytes);
      }
      assertThat(chunk.position()).isZero();
    }
    assertThat(deaf.failure()).containsInstanceOf(TooLongException.class);
    assertThatThrownBy(pairs.getFirst().server()::atEnd).isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aFinishedOutboxSendsItsBacklogInOrderAndThenCloses() throws IOException {
    Pair pair = narrowPair();
    byte[] bytes = noise(2_000_000);
    Outbox outbox = pair.server().outbox(bytes.length);
    for (int offset = 0; offset < bytes.length; offset += 500) {
      assertThat(outbox.offer(ByteBuffer.wrap(bytes, offset, 500))).isTrue();
    }
    assertThat(outbox.pending()).isPositive();
    outbox.finish();
    assertThat(outbox.offer(UTF_8.encode("late"))).isFalse();
    compute(() -> assertThat(pair.client().readToEnd(bytes.length)).isEqualTo(bytes));
    assertThat(outbox.failure()).isEmpty();
  }

  @Test
  void aDrainSendsAllOfALargeReply() throws Exception {
    byte[] reply = noise(1 << 20);
    try (Listener listener = listen();
        Socket client = new Socket(InetAddress.getLoopbackAddress(), listener.port())) {
      Connection server = closeLater(scheduler.blocking(listener::accept));
      server.setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
      Outbox outbox = server.outbox(reply.length);
      outbox.offer(ByteBuffer.wrap(reply));
      assertThat(outbox.pending()).isPositive();
      spawn(() -> {
        outbox.awaitWritten();
        server.close();
      });
      FutureTask<Boolean> drained = new FutureTask<>(() -> scheduler.drain(LONG));
      Thread.ofPlatform().start(drained);
      while (scheduler.admits(Priority.immediate())) {
        Thread.yield();
      }
      assertThat(client.getInputStream().readAllBytes()).isEqualTo(reply);
      assertThat(drained.get()).isTrue();
    }
  }

  @Test
  void chunksFromSeveralThreadsStayWholeAndInEachThreadsOrder() throws Exception {
    Pair pair = narrowPair();
    Outbox outbox = pair.server().outbox(1 << 24);
    for (int producer = 0; producer < 3; producer++) {
      String prefix = producer + " ".repeat(500);
      scheduler.submit(
          Priority.threaded(1),
          () -> {
            for (int count = 0; count < 2_000; count++) {
              assertThat(outbox.offer(UTF_8.encode(prefix + count + "\n"))).isTrue();
            }
          });
    }
    compute(() -> {
      int[] next = new int[3];
      for (int count = 0; count < 6_000; count++) {
        String line = pair.client().readLine(600);
        assertThat(Integer.parseInt(line.substring(501))).isEqualTo(next[line.charAt(0) - '0']++);
      }
      outbox.finish();
      assertThat(pair.client().atEnd()).isTrue();
    });
  }

  @Test
  void aPeerThatTakesNothingIsDroppedAtTheIdleTimeout() throws Exception {
    CountDownLatch closed = new CountDownLatch(1);
    Connection connection =
        io.connection(
            new Script() {
              @Override
              public int write(ByteBuffer source) {
                return 0;
              }

              @Override
              public void close() {
                closed.countDown();
              }
            });
    connection.setIdleTimeout(SHORT);
    Outbox outbox = connection.outbox(4);
    assertThat(outbox.offer(UTF_8.encode("four"))).isTrue();
    closed.await();
    assertThat(outbox.failure()).containsInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void aPeerThatResetsIsDropped() throws IOException {
    Pair pair = pair();
    pair.client().setOption(StandardSocketOptions.SO_LINGER, 0);
    pair.client().close();
    compute(() -> assertThatThrownBy(pair.server()::atEnd).isInstanceOf(SocketException.class));
    Outbox outbox = pair.server().outbox(99);
    assertThat(outbox.offer(UTF_8.encode("x"))).isFalse();
    assertThat(outbox.failure()).isPresent();
  }

  @Test
  void closingTheConnectionDiscardsTheBacklog() throws IOException {
    Connection connection = narrowPair().server();
    Outbox outbox = connection.outbox(4 << 20);
    assertThat(outbox.offer(ByteBuffer.allocate(4 << 20))).isTrue();
    connection.close();
    assertThat(outbox.pending()).isZero();
    assertThat(outbox.offer(UTF_8.encode("x"))).isFalse();
    assertThat(outbox.failure()).isEmpty();
  }

  @Test
  void afterAStopABacklogDropsThePeerAndDoesNotThrow() throws IOException {
    Outbox outbox = narrowPair().server().outbox(4 << 20);
    scheduler.stop();
    assertThat(outbox.offer(ByteBuffer.allocate(4 << 20))).isFalse();
    assertThat(outbox.failure().orElseThrow()).hasMessageContaining("scheduler refused");
  }

  @Test
  void nothingElseMayWriteBesideAnOutbox() {
    Connection connection = io.connection(new Script());
    assertThatIllegalArgumentException().isThrownBy(() -> connection.outbox(0));
    connection.outbox(1);
    assertThatIllegalStateException().isThrownBy(() -> connection.write("x"));
    assertThatIllegalStateException().isThrownBy(connection::shutdownOutput);
    assertThatIllegalStateException().isThrownBy(() -> connection.outbox(1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFinishedOutboxLosesNothingToInputWhetherReadOrNot(boolean read) throws IOException {
    Pair pair = narrowPair();
    Steps readAndClose =
        () -> {
          try (Connection server = pair.server()) {
            server.readToEnd(1 << 20);
          }
        };
    Steps failing =
        () -> assertThatThrownBy(readAndClose::run).isInstanceOf(ClosedChannelException.class);
    Computation<?> reader = spawn(read ? failing : () -> {});
    byte[] bytes = noise(2_000_000);
    pair.client().write("input");
    Outbox outbox = pair.server().outbox(bytes.length);
    assertThat(outbox.offer(ByteBuffer.wrap(bytes))).isTrue();
    outbox.finish();
    compute(() -> {
      for (int offset = 0; offset < bytes.length; offset += 1_000) {
        assertThat(pair.client().readBytes(1_000))
            .isEqualTo(Arrays.copyOfRange(bytes, offset, offset + 1_000));
        pair.client().write("more");
        scheduler.reschedule(Priority.immediate(), Duration.ofNanos(50_000));
      }
      assertThat(pair.client().atEnd()).isTrue();
    });
    pair.client().close();
    reader.join();
  }

  @Test
  void aFinishedOutboxEndsTheReaderOnceThePeerHasGone() throws IOException {
    Pair pair = pair();
    Computation<?> reader =
        runUntilParked(() ->
            assertThatThrownBy(pair.server()::atEnd).isInstanceOf(ClosedChannelException.class));
    pair.server().outbox(1).finish();
    compute(() -> assertThat(pair.client().atEnd()).isTrue());
    pair.client().close();
    reader.join();
  }

  @Test
  void aStopClosesAFinishedOutboxWhosePeerIsBehind() throws IOException {
    Connection connection = narrowPair().server();
    Outbox outbox = connection.outbox(4 << 20);
    assertThat(outbox.offer(ByteBuffer.allocate(4 << 20))).isTrue();
    outbox.finish();
    scheduler.stop();
    assertThatThrownBy(connection::localAddress).isInstanceOf(ClosedChannelException.class);
    assertThat(outbox.failure().orElseThrow()).hasMessageContaining("scheduler");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aTransportThatThrowsAnUncheckedExceptionDropsThePeer(int failingWrite) throws Exception {
    RuntimeException bug = new IllegalStateException("bug");
    CountDownLatch closed = new CountDownLatch(1);
    Transport faulty =
        new Script() {
          private int writes;

          @Override
          public int write(ByteBuffer source) {
            if (++writes == failingWrite) {
              throw bug;
            }
            return 0;
          }

          @Override
          public Event writable() {
            return Event.delay(Duration.ZERO);
          }

          @Override
          public void close() {
            closed.countDown();
          }
        };
    Outbox outbox = io.connection(faulty).outbox(9);
    outbox.offer(UTF_8.encode("x"));
    closed.await();
    assertThat(outbox.failure().orElseThrow()).hasCause(bug);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aWriteThatRunsOutOfMemoryDropsThePeerAndLeavesNoGap(int failingWrite) throws Exception {
    Error shortage = new OutOfMemoryError("Cannot reserve direct buffer memory");
    IVar<Boolean> closed = IVar.on(Runnable::run);
    Transport faulty =
        new Script() {
          private int writes;

          @Override
          public int write(ByteBuffer source) {
            if (++writes == failingWrite) {
              throw shortage;
            }
            int taken = writes == 1 ? 1 : 0;
            source.position(source.position() + taken);
            return taken;
          }

          @Override
          public Event writable() {
            return Event.delay(Duration.ZERO);
          }

          @Override
          public void close() {
            closed.fill(true);
          }
        };
    Outbox outbox = io.connection(faulty).outbox(9);
    scheduler.submit(Priority.immediate(), () -> outbox.offer(UTF_8.encode("half")));
    assertThat(errors.take()).isSameAs(shortage);
    assertThat(closed.isDone()).isTrue();
    assertThat(outbox.failure().orElseThrow()).hasCause(shortage);
    assertThat(outbox.offer(UTF_8.encode("next"))).isFalse();
  }

  @Test
  void aStopClosesAFinishedOutboxAtThePendingLimit() throws IOException {
    Scheduler<Priority> full = start(Scheduler.standard().pool("domains:1").maxPending(1));
    Listener listener = listen();
    Connection connection =
        closeLater(full.blocking(() -> Io.of(full).connect(listener.address(), LONG)));
    connection.setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
    Outbox outbox = connection.outbox(4 << 20);
    assertThat(outbox.offer(ByteBuffer.allocate(4 << 20))).isTrue();
    outbox.finish();
    full.stop();
    assertThatThrownBy(connection::localAddress).isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aBacklogIsFinishedAtThePendingLimit() throws IOException {
    try (Scheduler<Priority> full = Scheduler.standard().pool("domains:1").maxPending(1).build();
        Listener listener = Io.of(full).listen(ANY_PORT);
        SocketChannel client = SocketChannel.open(listener.address())) {
      full.start();
      full.schedule(Priority.immediate(), NEVER, () -> {});
      Connection server = closeLater(full.blocking(listener::accept));
      server.setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
      byte[] bytes = noise(2_000_000);
      Outbox outbox = server.outbox(bytes.length);
      assertThat(outbox.offer(ByteBuffer.wrap(bytes))).isTrue();
      outbox.finish();
      assertThat(client.socket().getInputStream().readAllBytes()).hasSameSizeAs(bytes);
    }
  }

  @Test
  void readingGoesOnUntilTheEndOfTheStreamHasGoneOut() {
    Connection connection =
        io.connection(
            new Script("peer is still writing\n") {
              @Override
              public boolean flush() {
                return false;
              }
            });
    connection.outbox(1).finish();
    compute(() -> assertThat(connection.readLine(99)).isEqualTo("peer is still writing"));
  }
}
