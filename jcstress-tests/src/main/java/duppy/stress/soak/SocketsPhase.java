package duppy.stress.soak;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import duppy.stress.soak.Ledger.Fate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Many sockets open at once, half of them clients and half their echo servers, each with its own
 * computation. They exchange lines, and then close, reset, time out or are stopped.
 */
final class SocketsPhase {
  private static final Priority PRIORITY = Priority.immediate(20);
  private static final List<Fate> ENDINGS =
      List.of(Fate.CLOSED, Fate.RESET, Fate.TIMED_OUT, Fate.STOPPED);
  private static final int ROUNDS = 3;
  private static final int LONGEST_LINE = 64;

  private final Scheduler<Priority> scheduler;
  private final Ledger ledger;
  private final Io io;
  private final IVar<Boolean> allOpen = IVar.on(Runnable::run);
  private final AtomicLong echoes = new AtomicLong();

  SocketsPhase(Scheduler<Priority> scheduler, Ledger ledger) {
    this.scheduler = scheduler;
    this.ledger = ledger;
    io = Io.of(scheduler);
  }

  void run(int sockets) throws IOException {
    int clients = sockets / 2;
    AtomicLong unopened = new AtomicLong(clients);
    try (Listener listener =
        io.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      scheduler.spawn(
          PRIORITY,
          () -> {
            for (int client = 0; client < clients; client++) {
              open(listener, client);
              unopened.decrementAndGet();
            }
            return true;
          });
      ledger.await("connections to open", unopened::get, scheduler);
    }
    allOpen.fill(true);
    ledger.await("echoes to come", () -> (long) clients * ROUNDS - echoes.get(), scheduler);
    int stopped = clients / ENDINGS.size();
    ledger.awaitAtMost(2L * stopped, scheduler);
    Soak.stop(scheduler, ledger);
    ledger.check(ledger.total(Fate.TIMED_OUT) == stopped, "Timeouts were lost: " + ledger);
  }

  private void open(Listener listener, int number) throws IOException {
    Connection client = io.connect(listener.address(), Ledger.PATIENCE);
    Connection server = listener.accept();
    own(client, () -> ask(client, number));
    own(server, () -> echo(server));
  }

  /** Gives the connection a computation, which closes it however it ends. */
  private void own(Connection connection, Callable<Fate> conversation) {
    Ledger.Entry entry = ledger.open();
    scheduler.spawn(
        PRIORITY,
        () -> {
          Fate fate = Fate.STOPPED;
          try (connection) {
            fate = conversation.call();
          } finally {
            entry.settle(fate);
          }
          return true;
        });
  }

  private Fate ask(Connection client, int number) throws IOException {
    scheduler.await(Event.filled(allOpen));
    for (int round = 0; round < ROUNDS; round++) {
      String line = number + "." + round;
      client.write(line + "\n");
      ledger.check(line.equals(client.readLine(LONGEST_LINE)), "An echo came back changed.");
      echoes.incrementAndGet();
    }
    Fate ending = ENDINGS.get(number % ENDINGS.size());
    switch (ending) {
      case RESET -> client.setOption(StandardSocketOptions.SO_LINGER, 0);
      case TIMED_OUT -> {
        client.setIdleTimeout(Duration.ofMillis(10));
        try {
          client.atEnd();
          return Fate.CLOSED;
        } catch (SocketTimeoutException expected) {
          return ending;
        }
      }
      case STOPPED -> client.atEnd();
      default -> {}
    }
    return ending;
  }

  private static Fate echo(Connection server) {
    try {
      while (!server.atEnd()) {
        server.write(server.readLine(LONGEST_LINE) + "\n");
      }
      return Fate.CLOSED;
    } catch (IOException reset) {
      return Fate.RESET;
    }
  }
}
