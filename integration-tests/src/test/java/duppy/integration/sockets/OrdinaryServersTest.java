package duppy.integration.sockets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import duppy.io.nio.Outbox;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Servers as an application would write them, on the real clock and with every default limit. */
@ParameterizedClass
@MethodSource("poolsAndEngines")
class OrdinaryServersTest {
  private static final Duration LONG = Duration.ofMinutes(5);

  private interface Session {
    void run(Connection connection) throws IOException;
  }

  @Parameter(0)
  String pool;

  @Parameter(1)
  String engine;

  private final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
  private final Semaphore sessionsEnded = new Semaphore(0);
  private Scheduler<Priority> scheduler;
  private Io io;
  private Listener listener;

  static Stream<Arguments> poolsAndEngines() {
    return Stream.of("domains", "selective-domains:0-7,8-63", "threads", "growing")
        .flatMap(pool -> Stream.of("mounted", "portable").map(each -> Arguments.of(pool, each)));
  }

  @BeforeEach
  void start() throws IOException {
    System.setProperty("duppy.engine", engine);
    try {
      scheduler =
          Scheduler.standard()
              .pool(pool)
              .onError((_, failure) -> errors.add(failure))
              .onFatal(errors::add)
              .build();
    } finally {
      System.clearProperty("duppy.engine");
    }
    scheduler.start();
    io = Io.of(scheduler);
    listener = io.listen(new InetSocketAddress("localhost", 0));
  }

  @AfterEach
  void stopAndExpectNoErrors() throws IOException {
    listener.close();
    assertThat(scheduler.stop(Duration.ofSeconds(20))).isEmpty();
    assertThat(errors).isEmpty();
  }

  @Test
  void anEchoServerOutlivesClientsThatTalkIdleTimeOutAndVanish() throws Exception {
    serve(this::echo);
    List<Session> kinds =
        List.of(
            this::talk, this::idle, this::giveUp, this::vanish, this::cancelARead, this::cutOff);
    Random random = new Random(1);
    List<Computation<?>> clients = new ArrayList<>();
    for (int count = 0; count < 150; count++) {
      clients.add(client(random, kinds.get(count % kinds.size())));
    }
    clients.forEach(Computation::join);
    sessionsEnded.acquire(clients.size());
    client(random, this::talk).join();
  }

  @Test
  void aBroadcastReachesListenersThatComeAndGoWithNoGap() throws Exception {
    Queue<Outbox> audience = new ConcurrentLinkedQueue<>();
    serve(connection -> {
      audience.add(connection.outbox(1 << 20));
      try {
        connection.atEnd();
      } catch (IOException left) {
        // A listener that leaves with lines unread resets the connection.
      }
    });
    AtomicLong ticks = new AtomicLong();
    scheduler.every(
        Priority.immediate(),
        Duration.ofMillis(5),
        _ -> {
          var line = UTF_8.encode(ticks.incrementAndGet() + "\n");
          audience.removeIf(outbox -> !outbox.offer(line));
        });
    Random random = new Random(2);
    List<Computation<?>> listeners = new ArrayList<>();
    for (int count = 0; count < 40; count++) {
      int lines = random.nextInt(10);
      listeners.add(client(random, connection -> expectCounting(connection, lines)));
    }
    listeners.forEach(Computation::join);
    sessionsEnded.acquire(listeners.size());
    assertThat(audience).noneMatch(outbox -> outbox.offer(UTF_8.encode("over\n")));
  }

  private static void expectCounting(Connection connection, int lines) throws IOException {
    connection.setIdleTimeout(LONG);
    long first = Long.parseLong(connection.readLine(99));
    for (int line = 1; line <= lines; line++) {
      assertThat(Long.parseLong(connection.readLine(99))).isEqualTo(first + line);
    }
  }

  private void serve(Session session) {
    scheduler.spawn(
        Priority.immediate(),
        () -> {
          try {
            while (true) {
              Connection accepted = listener.accept();
              scheduler.spawn(Priority.direct(10), () -> runSession(session, accepted));
            }
          } catch (ClosedChannelException over) {
            return true;
          }
        });
  }

  private boolean runSession(Session session, Connection connection) throws IOException {
    try (connection) {
      session.run(connection);
      return true;
    } finally {
      sessionsEnded.release();
    }
  }

  /** The line "idle N" also sets the idle timeout to N milliseconds. */
  private void echo(Connection client) throws IOException {
    client.setIdleTimeout(LONG);
    try {
      while (!client.atEnd()) {
        String line = client.readLine(8192);
        client.write(line + "\n");
        if (line.startsWith("idle ")) {
          client.setIdleTimeout(Duration.ofMillis(Long.parseLong(line.substring(5))));
        }
      }
    } catch (SocketTimeoutException | EOFException routine) {
      // The client was silent, or left in the middle of a line.
    }
  }

  private Computation<?> client(Random random, Session session) {
    Duration arrival = Duration.ofMillis(random.nextInt(40));
    Callable<Boolean> visit =
        () -> {
          scheduler.await(Event.delay(arrival));
          try (Connection connection = io.connect("localhost", listener.port(), LONG)) {
            session.run(connection);
            return true;
          }
        };
    return scheduler.spawn(Priority.direct(random.nextInt(64)), visit);
  }

  /** Returns from 1 to 100 ms, and differs from one connection to the next. */
  private static Duration someTime(Connection connection) throws IOException {
    return Duration.ofMillis(1 + ((InetSocketAddress) connection.localAddress()).getPort() % 100);
  }

  private static void ask(Connection connection, String line) throws IOException {
    connection.write(line + "\r\n");
    assertThat(connection.readLine(8192)).isEqualTo(line);
  }

  private void talk(Connection connection) throws IOException {
    for (int round = 0; round < 4; round++) {
      connection.setDeadline(LONG.minusSeconds(round));
      ask(connection, "x".repeat(round * 2_000));
      scheduler.await(Event.delay(someTime(connection).dividedBy(4)));
    }
  }

  private void idle(Connection connection) throws IOException {
    Duration began = scheduler.now();
    ask(connection, "idle " + someTime(connection).toMillis());
    assertThat(connection.atEnd()).isTrue();
    assertThat(scheduler.now().minus(began)).isGreaterThanOrEqualTo(someTime(connection));
  }

  private void giveUp(Connection connection) throws IOException {
    Duration began = scheduler.now();
    connection.setDeadline(someTime(connection));
    assertThatThrownBy(connection::atEnd).isInstanceOf(SocketTimeoutException.class);
    assertThat(scheduler.now().minus(began)).isGreaterThanOrEqualTo(someTime(connection));
    connection.clearDeadline();
    ask(connection, "still here");
  }

  private void vanish(Connection connection) throws IOException {
    connection.write("half a li");
    scheduler.await(Event.delay(someTime(connection)));
  }

  private void cancelARead(Connection connection) throws IOException {
    connection.setIdleTimeout(LONG);
    Computation<Boolean> reader = scheduler.spawn(Priority.direct(5), connection::atEnd);
    scheduler.await(Event.delay(someTime(connection)));
    reader.cancel();
    scheduler.await(Event.filled(reader.result()));
    ask(connection, "still here");
  }

  private void cutOff(Connection connection) throws IOException {
    connection.setDeadline(LONG);
    Duration delay = someTime(connection);
    scheduler.spawn(
        Priority.direct(0),
        () -> {
          scheduler.await(Event.delay(delay));
          connection.setDeadline(Duration.ZERO);
          return true;
        });
    assertThatThrownBy(connection::atEnd).isInstanceOf(SocketTimeoutException.class);
  }
}
