package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest extends SocketFixture {
  private final SSLContext context = TestCertificate.context();
  private final SSLEngine clientEngine = Tls.client(context, "localhost", 1);
  private final SSLEngine serverEngine = Tls.server(context);
  private Tap clientWire;
  private Tap serverWire;

  private Pair secure(Pair pair) {
    Computation<?> server = spawn(() -> pair.server().startTls(serverEngine, LONG));
    compute(() -> pair.client().startTls(clientEngine, LONG));
    server.join();
    return pair;
  }

  private Pair tappedPair() throws IOException {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
      clientWire = new Tap(io.transport(SocketChannel.open(listener.getLocalAddress())));
      serverWire = new Tap(io.transport(listener.accept()));
    }
    return new Pair(closeLater(io.connection(clientWire)), closeLater(io.connection(serverWire)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
  void largeStreamsFlowBothWaysAtOnceAndEndCleanly(String protocol) throws IOException {
    clientEngine.setEnabledProtocols(new String[] {protocol});
    Pair pair = secure(narrowPair());
    assertThat(serverEngine.getSession().getProtocol()).isEqualTo(protocol);
    byte[] bytes = noise(1 << 20);
    List<Computation<?>> parties = new ArrayList<>();
    for (Connection end : List.of(pair.client(), pair.server())) {
      parties.add(
          spawn(() ->
              end.write(
                  ByteBuffer.wrap(bytes, 0, 7), ByteBuffer.wrap(bytes, 7, bytes.length - 7))));
      parties.add(spawn(() -> assertThat(end.readBytes(bytes.length)).isEqualTo(bytes)));
    }
    parties.forEach(Computation::join);
    pair.client().close();
    compute(() -> assertThat(pair.server().atEnd()).isTrue());
    assertThatThrownBy(() -> pair.client().write("x")).isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aHalfClosedSessionStillReads() throws IOException {
    Pair pair = secure(pair());
    compute(() -> {
      pair.client().write("question");
      pair.client().shutdownOutput();
      assertThatThrownBy(() -> pair.client().write("more")).isInstanceOf(SSLException.class);
      assertThat(pair.server().readToEnd(99)).asString(UTF_8).isEqualTo("question");
      pair.server().write("answer");
      pair.server().close();
      assertThat(pair.client().readToEnd(99)).asString(UTF_8).isEqualTo("answer");
    });
  }

  @Test
  void anOutboxEncryptsItsBacklog() throws IOException {
    Pair pair = secure(narrowPair());
    byte[] bytes = noise(1_000_000);
    Outbox outbox = pair.server().outbox(bytes.length);
    for (int offset = 0; offset < bytes.length; offset += 50_000) {
      assertThat(outbox.offer(ByteBuffer.wrap(bytes, offset, 50_000))).isTrue();
    }
    assertThat(outbox.pending()).isPositive();
    outbox.finish();
    compute(() -> assertThat(pair.client().readToEnd(bytes.length)).isEqualTo(bytes));
  }

  @Test
  void aFinishedOutboxWaitsForRoomToEndTheSession() throws Exception {
    Pair pair = secure(tappedPair());
    Outbox outbox = pair.server().outbox(99);
    assertThat(outbox.offer(UTF_8.encode("all"))).isTrue();
    serverWire.refusals.set(1);
    outbox.finish();
    compute(() -> assertThat(pair.client().readToEnd(99)).asString(UTF_8).isEqualTo("all"));
  }

  @Test
  void twoRecordsInOneWriteAreBothReadAndHalfARecordParksTheReader() throws IOException {
    Pair pair = secure(tappedPair());
    Connection client = pair.client();
    compute(() -> {
      clientWire.write(
          clientWire.capture(() -> {
            client.write("one\n");
            client.write("two\n");
          }));
      assertThat(pair.server().readLine(9)).isEqualTo("one");
      assertThat(pair.server().readLine(9)).isEqualTo("two");

      ByteBuffer record = clientWire.capture(() -> client.write("three\n"));
      int length = record.limit();
      clientWire.write(record.limit(length / 2));
      serverWire.reads.set(0);
      pair.server().setIdleTimeout(SHORT);
      assertThatThrownBy(() -> pair.server().readLine(9))
          .isInstanceOf(SocketTimeoutException.class);
      assertThat(serverWire.reads).hasValueLessThan(6);

      pair.server().clearIdleTimeout();
      clientWire.write(record.limit(length));
      assertThat(pair.server().readLine(9)).isEqualTo("three");
    });
  }

  @Test
  void silentAndPlainTextClientsDelayNobodyAndAreClosed() throws IOException {
    Listener listener = listen();
    List<Pair> bad = List.of(pair(listener), pair(listener), pair(listener), pair(listener));
    bad.getLast().client().write("GET / HTTP/1.0\r\n\r\n");
    // One more outlasts the test, so the good client cannot owe its success to a deadline.
    Connection silent = pair(listener).server();
    Computation<?> patient =
        runUntilParked(() -> silent.startTls(Tls.server(context), Duration.ofDays(1)));
    List<Computation<?>> refusals = new ArrayList<>();
    for (Pair pair : bad) {
      Class<?> expected =
          pair.equals(bad.getLast()) ? SSLException.class : SocketTimeoutException.class;
      refusals.add(
          runUntilParked(() ->
              assertThatThrownBy(
                      () -> pair.server().startTls(Tls.server(context), Duration.ofMillis(300)))
                  .isInstanceOf(expected)));
    }
    Pair good = secure(pair(listener));
    good.server().write("served\n");
    compute(() -> assertThat(good.client().readLine(9)).isEqualTo("served"));
    assertThat(patient.result().isDone()).isFalse();
    refusals.forEach(Computation::join);
    for (Pair pair : bad) {
      compute(() -> assertThat(pair.client().readToEnd(99)).hasSizeLessThan(16));
    }
  }

  private void assertClientRefuses(SSLEngine engine, String reason) throws IOException {
    Pair pair = pair();
    Computation<?> server =
        spawn(() ->
            assertThatThrownBy(() -> pair.server().startTls(serverEngine, LONG))
                .isInstanceOf(IOException.class));
    compute(() ->
        assertThatThrownBy(() -> pair.client().startTls(engine, LONG))
            .isInstanceOf(SSLHandshakeException.class)
            .hasMessageContaining(reason));
    server.join();
    assertThatThrownBy(() -> pair.client().write("x")).isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aCertificateForAnotherHostIsRefused() throws IOException {
    assertClientRefuses(Tls.client(context, "other.invalid", 1), "other.invalid");
  }

  @Test
  void aCertificateFromAnUnknownAuthorityIsRefused() throws Exception {
    assertClientRefuses(Tls.client(SSLContext.getDefault(), "localhost", 1), "PKIX");
  }

  @Test
  void theSlowStepsOfAHandshakeHoldNoWorker() throws Exception {
    CountDownLatch entered = new CountDownLatch(1);
    Semaphore proceed = new Semaphore(0);
    SSLParameters parameters = clientEngine.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"demo"});
    clientEngine.setSSLParameters(parameters);
    serverEngine.setHandshakeApplicationProtocolSelector((_, offered) -> {
      entered.countDown();
      proceed.acquireUninterruptibly();
      return offered.getFirst();
    });
    Pair pair = pair();
    Computation<?> handshake = spawn(() -> secure(pair));
    entered.await();
    compute(proceed::release);
    handshake.join();
    assertThat(clientEngine.getApplicationProtocol()).isEqualTo("demo");
  }

  /** The engine draws random bytes for its hello, for its key shares and for each signature. */
  @ParameterizedTest
  @CsvSource({"TLSv1.3,domains:1", "TLSv1.2,domains:1", "TLSv1.3,threads:3"})
  void urgentWorkRunsWhileEitherSideOfAMutualHandshakeIsBlocked(String protocol, String pool)
      throws Exception {
    Scheduler<Priority> own = start(Scheduler.standard().pool(pool));
    AtomicBoolean armed = new AtomicBoolean();
    List<Boolean> urgentWorkRan = new CopyOnWriteArrayList<>();
    @SuppressWarnings("serial")
    SecureRandom blocking =
        new SecureRandom() {
          @Override
          public void nextBytes(byte[] bytes) {
            if (armed.get() && !urgentWorkRan.contains(false)) {
              CompletableFuture<Boolean> ran = new CompletableFuture<>();
              own.submit(Priority.direct(0), () -> ran.complete(true));
              urgentWorkRan.add(ran.completeOnTimeout(false, 20, SECONDS).join());
            }
            super.nextBytes(bytes);
          }
        };
    SSLContext slow = TestCertificate.context(blocking);
    SSLEngine client = Tls.client(slow, "localhost", 1);
    client.setEnabledProtocols(new String[] {protocol});
    SSLEngine server = Tls.server(slow);
    server.setNeedClientAuth(true);
    Listener listener = closeLater(Io.of(own).listen(ANY_PORT));
    armed.set(true);
    Computation<?> accepting =
        own.spawn(
            Priority.direct(9),
            asCallable(() -> closeLater(listener.accept()).startTls(server, NEVER)));
    own.spawn(
            Priority.direct(9),
            asCallable(() ->
                closeLater(Io.of(own).connect(listener.address(), LONG)).startTls(client, NEVER)))
        .join();
    accepting.join();
    assertThat(server.getSession().getPeerCertificates()).hasSize(1);
    assertThat(urgentWorkRan).containsOnly(true);
  }

  @Test
  void aHandshakeStepHasItsCallersRank() throws Exception {
    Scheduler<Priority> own = start(Scheduler.standard().pool("domains:1").maxBlocking(1));
    Listener listener = listen();
    Connection client =
        closeLater(own.blocking(() -> Io.of(own).connect(listener.address(), LONG)));
    Connection server = closeLater(scheduler.blocking(listener::accept));
    CountDownLatch occupied = new CountDownLatch(1);
    Semaphore bulk = new Semaphore(0);
    own.submit(
        Priority.threaded(20),
        () -> {
          occupied.countDown();
          bulk.acquireUninterruptibly();
        });
    occupied.await();
    // The test stops the server in the middle of the handshake, so either side may then fail.
    own.run(Priority.direct(3), () -> catchThrowable(() -> client.startTls(clientEngine, LONG)));
    scheduler.spawn(
        Priority.immediate(), () -> catchThrowable(() -> server.startTls(serverEngine, LONG)));
    try {
      // The client's first step is queued by now, or after the server's answer at the latest.
      finished(
          spawn(() -> {
            while (own.snapshot().counts().stream().noneMatch(TlsTest::isQueuedStep)) {
              scheduler.await(Event.delay(Duration.ofMillis(1)));
            }
          }));
      assertThat(own.snapshot().counts())
          .filteredOn(TlsTest::isQueuedStep)
          .extracting(Snapshot.Count::rank)
          .containsExactly(3);
    } finally {
      scheduler.stop();
      bulk.release();
    }
  }

  private static boolean isQueuedStep(Snapshot.Count count) {
    return count.execution() == Execution.THREADED && count.ready() > 0;
  }

  @Test
  void aRunOfKeyUpdatesLetsOtherWorkIn() throws Exception {
    Pair pair = secure(tappedPair());
    ByteBuffer updates = ByteBuffer.allocate(32_768);
    for (int round = 0; round < 100; round++) {
      clientEngine.beginHandshake();
      clientEngine.wrap(ByteBuffer.allocate(0), updates);
    }
    clientWire.write(updates.flip());
    pair.client().write("at last\n");
    assertThat(yieldsDuring(() -> assertThat(pair.server().readLine(9)).isEqualTo("at last")))
        .isGreaterThan(10);
  }

  /** A TLS 1.3 client has finished its handshake before the server has judged its certificate. */
  private Connection refusedClient() throws Exception {
    Pair pair = pair();
    serverEngine.setNeedClientAuth(true);
    SSLContext anonymous = SSLContext.getInstance("TLS");
    anonymous.init(null, TestCertificate.trustManagers(), null);
    Computation<?> server =
        spawn(() ->
            assertThatThrownBy(() -> pair.server().startTls(serverEngine, LONG))
                .isInstanceOf(SSLHandshakeException.class));
    compute(() -> pair.client().startTls(Tls.client(anonymous, "localhost", 1), LONG));
    server.join();
    return pair.client();
  }

  @Test
  void aTls13ServersRefusalReachesTheFirstReadAndAllThatFollows() throws Exception {
    Connection client = refusedClient();
    compute(() -> {
      for (Steps operation :
          List.<Steps>of(client::atEnd, client::atEnd, () -> client.write("x"))) {
        assertThatThrownBy(operation::run)
            .isInstanceOf(SSLException.class)
            .hasMessageContaining("certificate_required");
      }
    });
  }

  @Test
  void aTls13ServersRefusalReachesAClientThatOnlyWrites() throws Exception {
    Connection client = refusedClient();
    compute(() ->
        assertThatThrownBy(() -> client.write(new byte[8 << 20]))
            .isInstanceOf(SSLException.class)
            .hasMessageContaining("certificate_required"));
  }

  @Test
  void aResetThatOvertakesTheRefusalIsExplained() throws Exception {
    serverEngine.setNeedClientAuth(true);
    Pair pair = secure(tappedPair());
    clientWire.readFailure = new SocketException("Connection reset");
    Connection client = pair.client();
    compute(() ->
        assertThatThrownBy(client::atEnd)
            .isInstanceOf(SSLException.class)
            .hasMessageContaining("certificate")
            .hasRootCauseMessage("Connection reset"));
  }

  @Test
  void aHandshakeCanFollowPlainTextThatArrivedWithIt() throws IOException {
    Pair pair = pair();
    pair.client().write("STARTTLS\n");
    Computation<?> client = runUntilParked(() -> pair.client().startTls(clientEngine, LONG));
    compute(() -> {
      assertThat(pair.server().readLine(99)).isEqualTo("STARTTLS");
      assertThat(pair.server().atEnd()).isFalse();
      pair.server().startTls(serverEngine, LONG);
    });
    client.join();
  }

  @Test
  void plainTextSentAheadCannotPassForEncrypted() {
    Connection connection = io.connection(new Script("STARTTLS\nDELETE everything\n"));
    compute(() -> {
      connection.readLine(99);
      assertThatThrownBy(() -> connection.startTls(serverEngine, LONG))
          .isInstanceOf(SSLException.class);
      assertThat(connection.buffered()).isZero();
    });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTruncatedOrAlteredStreamNeverPassesForAnEnd(boolean altered) throws IOException {
    Pair pair = secure(tappedPair());
    compute(() -> {
      pair.client().write("sound");
      if (altered) {
        ByteBuffer record = clientWire.capture(() -> pair.client().write("altered"));
        clientWire.write(record.put(9, (byte) ~record.get(9)));
      }
      clientWire.shutdownOutput();
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(() -> pair.server().readToEnd(99)).isInstanceOf(SSLException.class);
      }
      assertThat(pair.server().readBytes(pair.server().buffered()))
          .asString(UTF_8)
          .isEqualTo("sound");
    });
  }

  @Test
  void keysCanBeUpdatedInMidStream() throws IOException {
    Pair pair = secure(pair());
    compute(() -> {
      for (int round = 0; round < 3; round++) {
        clientEngine.beginHandshake();
        pair.client().write("ping\n");
        assertThat(pair.server().readLine(9)).isEqualTo("ping");
        pair.server().write("pong\n");
        assertThat(pair.client().readLine(9)).isEqualTo("pong");
      }
    });
  }

  @Test
  void aPeerThatAsksForNewKeysAndNeverReadsCannotFillTheHeap() throws IOException {
    Pair pair = secure(tappedPair());
    serverWire.refusals.set(Integer.MAX_VALUE);
    Steps flood =
        () -> {
          for (int round = 0; round < 10_000; round++) {
            clientEngine.beginHandshake();
            pair.client().write("\n");
            pair.server().readLine(1);
          }
        };
    compute(() -> assertThatThrownBy(flood::run).hasMessageContaining("does not read them"));
  }

  @Test
  void renegotiationIsRefused() throws IOException {
    clientEngine.setEnabledProtocols(new String[] {"TLSv1.2"});
    Pair pair = secure(pair());
    compute(() -> {
      clientEngine.beginHandshake();
      pair.client().write("x");
      assertThatThrownBy(() -> pair.server().readLine(9))
          .isInstanceOf(SSLException.class)
          .hasMessageContaining("renegotiate");
    });
  }

  @Test
  void theDeadlineEndsAHandshakeWhoseSlowStepIsStuck() throws Exception {
    Semaphore proceed = new Semaphore(0);
    SSLParameters parameters = clientEngine.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"demo"});
    clientEngine.setSSLParameters(parameters);
    serverEngine.setHandshakeApplicationProtocolSelector((_, offered) -> {
      proceed.acquireUninterruptibly();
      return offered.getFirst();
    });
    Pair pair = pair();
    Computation<?> client =
        runUntilParked(() ->
            assertThatThrownBy(() -> pair.client().startTls(clientEngine, LONG))
                .isInstanceOf(IOException.class));
    try {
      spawn(() ->
              assertThatThrownBy(() -> pair.server().startTls(serverEngine, Duration.ofMillis(300)))
                  .isInstanceOf(SocketTimeoutException.class))
          .result()
          .toCompletionStage()
          .toCompletableFuture()
          .get();
      client.join();
    } finally {
      proceed.release();
    }
  }

  /** A TLS 1.3 server sends a session ticket, which a client that only writes never reads. */
  @Test
  void aClientThatOnlyWritesLosesNothingByClosing() throws IOException {
    Pair pair = secure(pair());
    pair.client().setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
    pair.server().setOption(StandardSocketOptions.SO_RCVBUF, 128 * 1024);
    byte[] bytes = noise(2_000_000);
    Computation<?> client =
        spawn(() -> {
          pair.client().write(bytes);
          pair.client().shutdownOutput();
          pair.client().close();
        });
    compute(() -> {
      for (int offset = 0; offset < bytes.length; offset += 1_000) {
        pair.server().readBytes(1_000);
        scheduler.reschedule(Priority.immediate());
      }
      assertThat(pair.server().atEnd()).isTrue();
    });
    client.join();
  }

  @Test
  void aComputationThatWasLetInShakesHandsAtThePendingLimit() throws IOException {
    try (Scheduler<Priority> full = Scheduler.standard().pool("domains:1").maxPending(1).build();
        Listener listener = Io.of(full).listen(ANY_PORT)) {
      full.start();
      Computation<?> server =
          full.spawn(
              Priority.immediate(),
              () -> {
                closeLater(listener.accept()).startTls(serverEngine, LONG);
                return true;
              });
      Computation<?> client =
          spawn(
              () -> closeLater(io.connect(listener.address(), LONG)).startTls(clientEngine, LONG));
      server.join();
      client.join();
      assertThat(serverEngine.getSession().isValid()).isTrue();
    }
  }
}
