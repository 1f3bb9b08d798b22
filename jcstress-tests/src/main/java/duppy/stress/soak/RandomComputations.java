package duppy.stress.soak;

import duppy.api.Computation;
import duppy.api.Condition;
import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.stress.soak.Ledger.Fate;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Adds computations that wait in random ways, and throw or are cancelled. */
record RandomComputations(
    Scheduler<Priority> scheduler,
    Ledger ledger,
    RandomTasks tasks,
    RandomLocks locks,
    RandomGates gates) {
  void add() {
    Ledger.Entry entry = ledger.open();
    AtomicInteger inside = new AtomicInteger();
    Callable<Boolean> body =
        () -> {
          inside.incrementAndGet();
          try {
            for (int steps = Dice.below(5); steps > 0; steps--) {
              step();
            }
            if (Dice.oneIn(10)) {
              ledger.fail();
            }
            return true;
          } finally {
            inside.decrementAndGet();
          }
        };
    Computation<Boolean> computation =
        Dice.oneIn(20)
            ? scheduler.run(Dice.priority(), body)
            : scheduler.spawn(Dice.priority(), body);
    Consumer<Fate> end =
        fate -> {
          ledger.check(inside.get() == 0, "A result came before its body had unwound.");
          entry.settle(fate);
        };
    computation
        .result()
        .addCallback(
            _ -> end.accept(Fate.RAN),
            failure ->
                end.accept(failure instanceof CancellationException ? Fate.CANCELLED : Fate.RAN));
    if (Dice.oneIn(4)) {
      tasks.soon(computation::cancel);
    }
  }

  /** Waits once. Every wait that could be lost has no timeout, so that the loss shows. */
  void step() {
    Priority next = Dice.priority();
    int token = Dice.below(1000);
    switch (Dice.below(14)) {
      case 0 -> scheduler.reschedule(next);
      case 1 -> scheduler.reschedule(next, Dice.delay());
      case 2 -> scheduler.suspend(next, tasks::soon);
      case 3 -> scheduler.suspend(next, Dice.delay(), tasks::soon);
      case 4 ->
          ledger.check(
              scheduler.call(next, () -> token) == token, "A call returned another value.");
      case 5 ->
          ledger.check(
              scheduler.spawn(next, () -> token).join() == token, "A join returned another value.");
      case 6 ->
          scheduler.unlocked(() ->
              scheduler.blocking(() -> scheduler.await(Event.delay(Duration.ofNanos(token)))));
      case 7 ->
          scheduler.shielded(Dice.delay(), () -> scheduler.await(next, Event.delay(Dice.delay())));
      case 8 -> locks.step();
      case 9 -> new RandomScopes(scheduler, ledger).fanIn();
      case 10 -> new RandomScopes(scheduler, ledger).inSeries();
      case 11, 12 -> gates.step();
      default -> awaitSignal();
    }
  }

  private void awaitSignal() {
    Condition condition = scheduler.condition();
    AtomicBoolean ready = new AtomicBoolean();
    tasks.soon(() -> {
      ready.set(true);
      condition.signal();
    });
    condition.await(ready::get);
  }

  /** Adds a computation that only a stop ends. */
  Computation<Boolean> endless(Ledger.Entry entry) {
    return scheduler.run(
        Dice.priority(),
        () -> {
          try {
            while (true) {
              scheduler.reschedule(
                  Dice.priority(), Dice.oneIn(8) ? Duration.ofDays(1) : Dice.delay());
            }
          } finally {
            entry.settle(Fate.STOPPED);
          }
        });
  }
}
