package duppy.stress.soak;

import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.stress.soak.Ledger.Fate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gates that random work enters, with tickets that nest, move and are closed by other threads. */
final class RandomGates {
  private record Way(Priority priority, Gate gate) {}

  private final Scheduler<Priority> scheduler;
  private final Ledger ledger;
  private final RandomTasks tasks;
  private final RandomLocks locks;
  private final List<Way> ways;
  private final LongAdder refused = new LongAdder();

  RandomGates(Scheduler<Priority> scheduler, Ledger ledger, RandomTasks tasks, RandomLocks locks) {
    this.scheduler = scheduler;
    this.ledger = ledger;
    this.tasks = tasks;
    this.locks = locks;
    // Two share the band that has a maxWait, whatever the dice say.
    ways =
        Stream.concat(
                Stream.of(Priority.direct(24), Priority.threaded(39)),
                Stream.generate(Dice::priority).limit(6))
            .map(priority -> new Way(priority, Gate.of(scheduler, priority)))
            .toList();
  }

  /** For a computation or a ranked thread, which may be cancelled or interrupted at any point. */
  void step() {
    visit(() -> {
      switch (Dice.below(4)) {
        case 0 -> locks.step();
        case 1 -> scheduler.reschedule(Dice.priority());
        case 2 -> step();
        default -> {}
      }
    });
  }

  /** Sends a thread that the scheduler does not run. The caller must not be a ranked thread. */
  void addOutsider() {
    Ledger.Entry entry = ledger.open();
    Thread.Builder kind = Dice.oneIn(4) ? Thread.ofPlatform() : Thread.ofVirtual();
    Thread thread =
        kind.uncaughtExceptionHandler((_, failure) -> ledger.violated(failure))
            .start(() -> {
              Fate fate = Fate.RAN;
              try {
                visit(Thread::yield);
              } catch (Cancelled interrupted) {
                fate = Fate.CANCELLED;
              } finally {
                entry.settle(fate);
              }
            });
    if (Dice.oneIn(4)) {
      tasks.soon(thread::interrupt);
    }
  }

  private void visit(Runnable inside) {
    Way way = ways.get(Dice.below(ways.size()));
    Optional<Priority> before = scheduler.currentPriority();
    Gate.Ticket ticket = enter(way.gate);
    if (ticket == null) {
      return;
    }
    boolean isHandedOn = false;
    try {
      requireAt(way.priority, "A ticket did not give its priority.");
      if (Dice.oneIn(8)) {
        tasks.soon(ticket::close);
        inside.run();
        return;
      }
      inside.run();
      if (Dice.oneIn(4)) {
        ticket.detach();
        isHandedOn = true;
        tasks.soon(() -> finishElsewhere(way, ticket));
      }
    } finally {
      if (!isHandedOn) {
        ticket.close();
      }
    }
    // An outer ticket may have been closed meanwhile, so only an outsider's is certain.
    ledger.check(
        before.isPresent() || scheduler.currentPriority().isEmpty(),
        "A priority outlived its ticket.");
  }

  /** Returns null if it is refused. */
  private Gate.@Nullable Ticket enter(Gate gate) {
    Object flow = Dice.oneIn(4) ? null : Dice.below(1 << Dice.below(16));
    if (Dice.oneIn(2)) {
      return Dice.oneIn(2) ? gate.enter(flow) : gate.enterWhenFree(flow);
    }
    try {
      return gate.enter(flow, Dice.delay());
    } catch (Gate.Refused late) {
      ledger.check(late.reason() == Gate.Refused.Reason.WAITED_TOO_LONG, late.toString());
      refused.increment();
      return null;
    }
  }

  private void finishElsewhere(Way way, Gate.Ticket ticket) {
    try (ticket) {
      ticket.attach();
      requireAt(way.priority, "An attach did not give the ticket's priority.");
    }
  }

  private void requireAt(Priority priority, String otherwise) {
    ledger.check(scheduler.currentPriority().equals(Optional.of(priority)), otherwise);
  }

  /** Returns how much the gates still count. */
  static long leftIn(Snapshot snapshot) {
    return snapshot.gates().stream()
        .mapToLong(gate ->
            Math.abs(gate.inside())
                + Math.abs(gate.waiting())
                + Math.abs(gate.waitingForPermits())
                + gate.heaviestFlows().size())
        .sum();
  }

  /** A cancel may hide a refusal from its caller, so the gates may count more. */
  void requireRefusalsCounted() {
    long counted =
        scheduler.snapshot().gates().stream()
            .mapToLong(Snapshot.GateCount::refusedWaitedTooLong)
            .sum();
    ledger.check(counted >= refused.sum(), "A refusal was not counted.");
  }
}
