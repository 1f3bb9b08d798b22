package duppy.stress.soak;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.stress.soak.Ledger.Fate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A crowd of computations, all parked at once, and then resumed, cancelled or stopped. */
final class ParkedPhase {
  private static final int MOST_READY = 10_000;
  private static final Duration TIMEOUT = Duration.ofDays(1);

  private ParkedPhase() {}

  static void run(Scheduler<Priority> scheduler, Ledger ledger, int count) {
    IVar<Boolean> gate = IVar.on(Runnable::run);
    Queue<Runnable> resumers = new ConcurrentLinkedQueue<>();
    List<Handle> toCancel = new ArrayList<>();
    AtomicLong begun = new AtomicLong();
    for (int i = 0; i < count; i++) {
      Ledger.Entry entry = ledger.open();
      // Of each hundred, one is stopped, nine are cancelled, and the others are released.
      int lot = i % 100;
      Priority priority = lot % 2 == 0 ? Priority.immediate(lot / 2) : Priority.direct(lot / 2);
      Computation<Boolean> computation =
          scheduler.spawn(
              priority,
              () -> {
                begun.incrementAndGet();
                try {
                  if (lot < 10) {
                    scheduler.reschedule(priority, TIMEOUT);
                  } else if (lot < 55) {
                    scheduler.await(Event.filled(gate));
                  } else {
                    scheduler.suspend(priority, TIMEOUT, resumers::add);
                  }
                  entry.settle(Fate.RAN);
                  return true;
                } catch (Cancelled cancelled) {
                  entry.settle(lot == 0 ? Fate.STOPPED : Fate.CANCELLED);
                  throw cancelled;
                }
              });
      if (lot > 0 && lot < 10) {
        toCancel.add(computation);
      }
      int wanted = i - MOST_READY;
      ledger.await("computations yet to begin", () -> wanted - begun.get(), scheduler);
    }
    ledger.await("computations yet to begin", () -> count - begun.get(), scheduler);
    ledger.await(
        "computations yet to park", () -> count - scheduler.snapshot().waiting(), scheduler);

    gate.fill(true);
    resumers.forEach(Runnable::run);
    toCancel.forEach(Handle::cancel);
    ledger.awaitAtMost(count / 100, scheduler);
    Soak.stop(scheduler, ledger);
    ledger.check(
        ledger.total(Fate.CANCELLED) == toCancel.size()
            && ledger.total(Fate.STOPPED) == count / 100,
        "Computations ended in other ways than they should: " + ledger);
  }
}
