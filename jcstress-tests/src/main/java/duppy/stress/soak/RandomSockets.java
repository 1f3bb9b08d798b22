package duppy.stress.soak;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.stress.soak.Ledger.Fate;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.function.Consumer;

/** Parks a reader on a new loopback connection, and ends that in a random way. */
record RandomSockets(
    Scheduler<Priority> scheduler, Ledger ledger, RandomTasks tasks, ServerSocketChannel server) {
  private static final int BYTES = 100;

  private interface Ending {
    void apply() throws IOException;
  }

  void add() throws IOException {
    Io io = Io.of(scheduler);
    SocketChannel peer = SocketChannel.open(server.getLocalAddress());
    Connection connection = io.connection(io.transport(server.accept()));
    peer.write(ByteBuffer.allocate(BYTES));
    Computation<Fate> reader = scheduler.spawn(Dice.priority(), () -> read(connection));
    Fate planned = List.of(Fate.RAN, Fate.RESET, Fate.CLOSED, Fate.CANCELLED).get(Dice.below(4));
    Ending ending =
        switch (planned) {
          case RAN -> peer::shutdownOutput;
          case RESET -> () -> peer.setOption(StandardSocketOptions.SO_LINGER, 0).close();
          case CLOSED -> connection::close;
          default -> reader::cancel;
        };
    Ledger.Entry entry = ledger.open();
    Consumer<Fate> end =
        seen -> {
          // To the reader, a reset and a close under its feet are both an IOException.
          Fate expected = planned == Fate.RESET ? Fate.CLOSED : planned;
          ledger.check(
              seen == expected, "A reader was to end as " + planned + ", not " + seen + ".");
          apply(connection::close);
          apply(peer::close);
          entry.settle(planned);
        };
    reader.result().addCallback(end, _ -> end.accept(Fate.CANCELLED));
    tasks.soon(() -> apply(ending));
  }

  private Fate read(Connection connection) {
    try {
      ledger.check(connection.readToEnd(2 * BYTES).length == BYTES, "Bytes were lost.");
      return Fate.RAN;
    } catch (IOException closedOrReset) {
      return Fate.CLOSED;
    }
  }

  private void apply(Ending ending) {
    try {
      ending.apply();
    } catch (IOException failure) {
      ledger.violated(failure);
    }
  }
}
