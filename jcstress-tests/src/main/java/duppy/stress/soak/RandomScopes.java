package duppy.stress.soak;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import duppy.stress.soak.Ledger.Fate;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Steps that use a scope, a timeout, a channel or a serial executor. */
record RandomScopes(Scheduler<Priority> scheduler, Ledger ledger) {
  private static final int SERIAL_TASKS = 3;

  /** Forks pass messages to their owner, which may run out of time or be cancelled at any point. */
  void fanIn() {
    Channel<Boolean> channel = Channel.bounded(scheduler, Dice.below(2));
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger underWay = new AtomicInteger();
    Runnable send =
        () -> {
          inside.incrementAndGet();
          try {
            channel.send(true);
            underWay.incrementAndGet();
          } finally {
            inside.decrementAndGet();
          }
        };
    Scope.Owner<Priority, Boolean> owner =
        scope -> {
          int forks = Dice.below(4);
          for (int i = 0; i < forks; i++) {
            scope.launch(Dice.priority(), send::run);
          }
          for (int i = 0; i < forks; i++) {
            channel.receive().ifPresent(_ -> underWay.decrementAndGet());
          }
          return true;
        };
    try {
      Scope.withTimeout(
          scheduler,
          Dice.oneIn(2) ? Dice.delay() : Ledger.PATIENCE.multipliedBy(2),
          () -> Scope.run(scheduler, owner));
    } catch (TimeoutException _) {
      // What must hold all the same is checked below.
    } catch (Exception unexpected) {
      ledger.violated(unexpected);
    } finally {
      ledger.check(inside.get() == 0, "A fork outlived its scope.");
      while (channel.tryReceive().isPresent()) {
        underWay.decrementAndGet();
      }
      ledger.check(underWay.get() == 0, "A message was lost or doubled.");
    }
  }

  void inSeries() {
    Serial serial = Serial.of(scheduler, Dice.priority());
    int[] ran = {0};
    for (int i = 0; i < SERIAL_TASKS; i++) {
      int turn = i;
      Ledger.Entry entry = ledger.open();
      serial.execute(() -> {
        ledger.check(ran[0]++ == turn, "A serial task ran out of turn.");
        entry.settle(Fate.RAN);
      });
    }
  }
}
