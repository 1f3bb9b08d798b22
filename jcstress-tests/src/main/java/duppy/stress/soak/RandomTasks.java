package duppy.stress.soak;

import duppy.api.Async;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.api.ivar.IVar;
import duppy.stress.soak.Ledger.Fate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Adds one random piece of plain work at a time, each with its entry in the ledger. */
record RandomTasks(Scheduler<Priority> scheduler, Ledger ledger) {
  private static final Duration NEVER = Duration.ofDays(365);

  void oneShot() {
    Ledger.Entry entry = ledger.open();
    boolean mustCancel = Dice.oneIn(10);
    Duration delay = mustCancel ? NEVER : Dice.delay();
    Duration due = scheduler.now().plus(delay);
    Handle task =
        scheduler.schedule(
            Dice.priority(),
            delay,
            () -> {
              ledger.check(scheduler.now().compareTo(due) >= 0, "A timer fired early.");
              if (Dice.oneIn(20)) {
                oneShot();
              }
              failSometimes(() -> entry.settle(Fate.RAN));
            });
    if (mustCancel || Dice.oneIn(4)) {
      soon(() -> {
        if (task.cancel()) {
          entry.settle(Fate.CANCELLED);
        }
      });
    }
  }

  /** A chain that is to be cancelled ends in a wait for ever, so its cancel must succeed. */
  void chain() {
    Ledger.Entry entry = ledger.open();
    boolean cancelled = Dice.oneIn(3);
    Handle chain = scheduler.add(step(1 + Dice.below(4), cancelled, entry));
    if (cancelled) {
      soon(() -> {
        ledger.check(chain.cancel(), "An unfinished chain refused its first cancel.");
        entry.settle(Fate.CANCELLED);
      });
    }
  }

  private Task<Priority> step(int left, boolean endless, Ledger.Entry entry) {
    IVar<Boolean> cell = IVar.on(Runnable::run);
    Duration delay = endless && left == 0 ? NEVER : Dice.delay();
    if (!delay.equals(NEVER) && Dice.oneIn(2)) {
      soon(() -> cell.fill(true));
    }
    AtomicBoolean ran = new AtomicBoolean();
    return Task.of(
        Dice.priority(),
        List.of(Event.delay(delay), Event.filled(cell)),
        fired -> {
          ledger.check(!ran.getAndSet(true), "A step ran twice.");
          ledger.check(!fired.isEmpty(), "A step ran with no event.");
          if (left > 0) {
            return List.of(step(left - 1, endless, entry));
          }
          entry.settle(Fate.RAN);
          return List.of();
        });
  }

  /** Cancels itself at its third tick. */
  void ticker() {
    Ledger.Entry entry = ledger.open();
    AtomicReference<@Nullable Handle> self = new AtomicReference<>();
    AtomicInteger ticks = new AtomicInteger();
    self.set(
        scheduler.every(
            Dice.priority(),
            Dice.delay().plusNanos(200_000),
            _ -> {
              Handle ticker = self.get();
              if (ticker != null && ticks.incrementAndGet() >= 3) {
                ledger.check(ticker.cancel(), "A tick started after its cancel.");
                entry.settle(Fate.CANCELLED);
              }
            }));
  }

  /** Its entry is settled only if a run follows the last of its wake-ups. */
  void async() {
    Ledger.Entry entry = ledger.open();
    AtomicInteger wakeUpsToCome = new AtomicInteger(3);
    AtomicBoolean running = new AtomicBoolean();
    Async async =
        scheduler.async(
            Dice.priority(),
            () -> {
              ledger.check(!running.getAndSet(true), "Two runs of an async task overlapped.");
              if (wakeUpsToCome.compareAndSet(0, -1)) {
                entry.settle(Fate.RAN);
              }
              running.set(false);
              return wakeUpsToCome.get() > 0 && Dice.oneIn(2)
                  ? Optional.of(Dice.delay())
                  : Optional.empty();
            });
    for (int i = 0; i < 3; i++) {
      soon(() -> {
        wakeUpsToCome.decrementAndGet();
        async.wakeUp();
      });
    }
  }

  void reservation() {
    soon(scheduler.reserveBlocking()::close);
  }

  /** Runs {@code action} now, or in a task that is itself accounted for. */
  void soon(Runnable action) {
    if (Dice.oneIn(2)) {
      action.run();
      return;
    }
    Ledger.Entry entry = ledger.open();
    scheduler.schedule(
        Dice.priority(),
        Dice.delay(),
        () -> {
          action.run();
          entry.settle(Fate.RAN);
        });
  }

  /** Settles last, so that the books are never balanced while a failure is still to come. */
  private void failSometimes(Runnable settle) {
    try {
      if (Dice.oneIn(20)) {
        ledger.fail();
      }
    } finally {
      settle.run();
    }
  }
}
