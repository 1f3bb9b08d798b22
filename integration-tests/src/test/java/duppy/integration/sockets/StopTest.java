package duppy.integration.sockets;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import duppy.api.Action;
import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A stop closes the connections that it leaves to nobody, and no others. */
@ParameterizedClass
@MethodSource("duppy.integration.sockets.OrdinaryServersTest#poolsAndEngines")
class StopTest {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Parameter(0)
  String pool;

  @Parameter(1)
  String engine;

  private final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private Scheduler<Priority> scheduler;
  private Listener listener;
  private Socket peer;

  @BeforeEach
  void startAndConnect() throws IOException {
    System.setProperty("duppy.engine", engine);
    try {
      scheduler =
          Scheduler.standard().pool(pool).onError((_, failure) -> errors.add(failure)).build();
    } finally {
      System.clearProperty("duppy.engine");
    }
    scheduler.start();
    listener = Io.of(scheduler).listen(new InetSocketAddress(LOOPBACK, 0));
    peer = new Socket(LOOPBACK, listener.port());
  }

  @AfterEach
  void closeAndExpectNoErrors() throws IOException {
    stopped.complete(true);
    peer.close();
    listener.close();
    scheduler.stop();
    assertThat(errors).isEmpty();
  }

  private static String allThatReaches(Socket socket) throws IOException {
    socket.setSoTimeout(5_000);
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  private Connection acceptInAComputation() {
    return scheduler.spawn(immediate(), () -> listener.accept()).join();
  }

  /** Returns once the stop has ended its wait. */
  private void awaitTheStop() {
    try {
      scheduler.blocking(() -> scheduler.await(Event.delay(LONG)));
    } catch (Cancelled expected) {
      // Nothing else cancels it.
    }
  }

  private static FutureTask<Boolean> task(Action action) {
    return new FutureTask<>(() -> {
      action.run();
      return true;
    });
  }

  @Test
  void aSocketThatWasHandedToAComputationWhichNeverBeganIsClosed() throws Exception {
    assumeFalse(pool.equals("threads"), "it has no slots to run out of");
    scheduler.stop();
    scheduler = Scheduler.standard().pool(pool).maxBlocking(1).build();
    scheduler.start();
    CompletableFuture<Boolean> slotIsTaken = new CompletableFuture<>();
    scheduler.submit(
        threaded(9),
        () -> {
          slotIsTaken.complete(true);
          awaitTheStop();
        });
    slotIsTaken.get(20, SECONDS);
    try (Listener own = Io.of(scheduler).listen(new InetSocketAddress(LOOPBACK, 0));
        Socket waiting = new Socket(LOOPBACK, own.port())) {
      Connection client = scheduler.spawn(immediate(), () -> own.accept()).join();
      scheduler.launch(threaded(9), client::close);

      scheduler.stop();

      assertThat(allThatReaches(waiting)).isEmpty();
      assertThat(client.buffered()).isZero();
    }
  }

  @Test
  void anOutgoingConnectionThatAComputationUsedAndLeftIsClosed() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, LOOPBACK)) {
      Connection left =
          scheduler
              .spawn(
                  direct(9),
                  () -> {
                    Connection made =
                        Io.of(scheduler).connect(server.getLocalSocketAddress(), LONG);
                    made.write("hello");
                    return made;
                  })
              .join();

      scheduler.close();

      try (Socket accepted = server.accept();
          left) {
        assertThat(allThatReaches(accepted)).isEqualTo("hello");
      }
    }
  }

  @Test
  void aFinallyBlockWritesBeforeTheClose() throws Exception {
    Connection client = acceptInAComputation();
    scheduler.run(
        direct(9),
        () -> {
          try {
            return scheduler.await(Event.delay(LONG));
          } finally {
            assertThat(peerHearsNothing()).isTrue();
            client.write("bye");
          }
        });

    scheduler.stop();

    assertThat(allThatReaches(peer)).isEqualTo("bye");
  }

  @Test
  void aRunningTaskWritesBeforeTheClose() throws Exception {
    Connection client = acceptInAComputation();
    CompletableFuture<Boolean> began = new CompletableFuture<>();
    FutureTask<Boolean> writer =
        task(() -> {
          began.complete(true);
          awaitTheStop();
          assertThat(peerHearsNothing()).isTrue();
          client.write("bye");
        });
    scheduler.submit(threaded(9), writer);
    began.get(20, SECONDS);

    scheduler.stop();

    writer.get();
    assertThat(allThatReaches(peer)).isEqualTo("bye");
  }

  /** Gives a close that comes too early the time to show. */
  private boolean peerHearsNothing() throws IOException {
    peer.setSoTimeout(50);
    try {
      peer.getInputStream().read();
      return false;
    } catch (SocketTimeoutException stillOpen) {
      return true;
    }
  }

  @Test
  void aRankedThreadKeepsAConnectionThatItHasNotUsedYet() throws Exception {
    assumeFalse(pool.equals("threads"), "it has no ranked threads");
    Connection client = acceptInAComputation();
    FutureTask<Boolean> writer =
        task(() -> {
          try (client) {
            stopped.get();
            client.write("late");
          }
        });
    scheduler.threadFactory(direct(9)).newThread(writer).start();

    scheduler.stop();
    stopped.complete(true);

    writer.get(20, SECONDS);
    assertThat(allThatReaches(peer)).isEqualTo("late");
  }

  @Test
  void whatTheLastRankedThreadLeavesOpenIsClosed() throws Exception {
    assumeFalse(pool.equals("threads"), "it has no ranked threads");
    try (Connection client = acceptInAComputation()) {
      scheduler.threadFactory(direct(9)).newThread(task(stopped::get)).start();
      client.setIdleTimeout(Duration.ofDays(1));

      scheduler.stop();
      stopped.complete(true);

      assertThat(allThatReaches(peer)).isEmpty();
    }
  }

  @Test
  void anOutsideThreadKeepsWhatItAccepted() throws IOException {
    try (Connection client = scheduler.blocking(() -> listener.accept())) {
      scheduler.stop();
      client.write("late");
    }
    assertThat(allThatReaches(peer)).isEqualTo("late");
  }

  @Test
  void anOutsideThreadKeepsWhatItHasUsed() throws IOException {
    try (Connection client = acceptInAComputation()) {
      client.write("early, ");
      scheduler.stop();
      client.write("late");
    }
    assertThat(allThatReaches(peer)).isEqualTo("early, late");
  }

  @Test
  void whatAnOutsideAcceptLoopLeftIsClosedWhenItEnds() throws Exception {
    CompletableFuture<Connection> accepted = new CompletableFuture<>();
    Thread.ofPlatform()
        .start(
            task(() -> {
              accepted.complete(scheduler.blocking(() -> listener.accept()));
              stopped.get();
            }));
    try (Connection _ = accepted.get(20, SECONDS)) {
      scheduler.stop();
      stopped.complete(true);

      assertThat(allThatReaches(peer)).isEmpty();
    }
  }

  @Test
  void whatAnOutsideThreadHasLetGoOfIsClosedOnceItIsCollected() throws IOException {
    scheduler.blocking(() -> listener.accept());
    scheduler.stop();
    System.gc();

    assertThat(allThatReaches(peer)).isEmpty();
  }
}
