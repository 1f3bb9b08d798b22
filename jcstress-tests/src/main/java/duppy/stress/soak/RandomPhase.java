package duppy.stress.soak;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.stress.soak.Ledger.Fate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Random work from outside and from within, and then a stop in the midst of some more. */
final class RandomPhase {
  private static final int MOST_OPEN_ENTRIES = 2000;

  /** A closed connection keeps its port for a minute, so they are rationed. */
  private static final long NANOS_BETWEEN_SOCKETS = 5_000_000;

  private static final int STOPPED_COMPUTATIONS = 100;

  private RandomPhase() {}

  /** Calls {@code whenIdle} once all is settled, while the scheduler still runs. */
  static void run(Scheduler<Priority> scheduler, Ledger ledger, Duration length, Runnable whenIdle)
      throws IOException {
    RandomTasks tasks = new RandomTasks(scheduler, ledger);
    RandomLocks locks = new RandomLocks(scheduler, ledger);
    RandomGates gates = new RandomGates(scheduler, ledger, tasks, locks);
    RandomComputations computations =
        new RandomComputations(scheduler, ledger, tasks, locks, gates);
    RandomThreads threads = RandomThreads.suit(scheduler) ? new RandomThreads(computations) : null;
    int slots = scheduler.snapshot().slots();
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      RandomSockets sockets = new RandomSockets(scheduler, ledger, tasks, server);
      long began = System.nanoTime();
      long socketAt = 0;
      for (long now = 0; now < length.toNanos(); now = System.nanoTime() - began) {
        // Letting it run dry now and then makes the workers sleep, and need waking.
        ledger.awaitAtMost(Dice.oneIn(2000) ? 0 : MOST_OPEN_ENTRIES, scheduler);
        if (now >= socketAt) {
          socketAt = now + NANOS_BETWEEN_SOCKETS;
          sockets.add();
          gates.addOutsider();
        }
        tasks.soon(
            threads != null && Dice.oneIn(6) ? threads::add : () -> addOne(tasks, computations));
      }
    }
    ledger.awaitAtMost(0, scheduler);
    ledger.await(
        "jobs, slots and tickets in its snapshot",
        () -> {
          Snapshot snapshot = scheduler.snapshot();
          return snapshot.ready()
              + snapshot.waiting()
              + snapshot.running()
              + Math.abs(snapshot.slotsInUse())
              + RandomGates.leftIn(snapshot)
              + snapshot.bands().stream().mapToLong(band -> Math.abs(band.pending())).sum();
        },
        scheduler);
    ledger.check(scheduler.snapshot().slots() == slots, "The budget is not what it was.");
    ledger.check(
        scheduler.snapshot().failures() == ledger.total(Fate.FAILED), "Failures were miscounted.");
    locks.requireAllFree();
    gates.requireRefusalsCounted();
    whenIdle.run();
    List<Computation<Boolean>> endless =
        Stream.generate(() -> computations.endless(ledger.open()))
            .limit(STOPPED_COMPUTATIONS)
            .toList();
    Soak.stop(scheduler, ledger);
    ledger.check(
        endless.stream().allMatch(each -> each.result().isDone()), "A stop left a result pending.");
  }

  private static void addOne(RandomTasks tasks, RandomComputations computations) {
    switch (Dice.below(16)) {
      case 0, 1 -> tasks.chain();
      case 2 -> tasks.ticker();
      case 3 -> tasks.async();
      case 4 -> tasks.reservation();
      case 5, 6, 7, 8 -> computations.add();
      default -> tasks.oneShot();
    }
  }
}
