package duppy.stress.soak;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.stress.soak.Ledger.Fate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Populations of timers that swell and shrink, with delays from microseconds to seconds. */
final class TimersPhase {
  private static final long LONGEST_DELAY_NANOS = 2_000_000_000;

  private TimersPhase() {}

  static void run(Scheduler<Priority> scheduler, Ledger ledger, Duration length) {
    List<Runnable> cancels = new ArrayList<>();
    long began = System.nanoTime();
    for (long left = length.toNanos();
        left > 0;
        left = length.toNanos() - (System.nanoTime() - began)) {
      // A wave shares a priority and a scale of delays, so that it lands in one heap.
      Priority priority = Dice.oneIn(2) ? Priority.direct(0) : Dice.priority();
      long span = Math.min(left, LONGEST_DELAY_NANOS >> (Dice.oneIn(3) ? Dice.below(22) : 0));
      for (int count = 1 << Dice.below(Dice.oneIn(8) ? 13 : 8); count > 0; count--) {
        cancels.add(set(scheduler, ledger, priority, Duration.ofNanos(Dice.below(1 + (int) span))));
      }
      Collections.shuffle(cancels);
      for (int count = cancels.size() >> Dice.below(6); count > 0; count--) {
        cancels.removeLast().run();
      }
      LockSupport.parkNanos(Dice.below(20_000_000));
    }
    ledger.awaitAtMost(0, scheduler);
    Soak.stop(scheduler, ledger);
  }

  /** Returns what cancels the timer. */
  private static Runnable set(
      Scheduler<Priority> scheduler, Ledger ledger, Priority priority, Duration delay) {
    Ledger.Entry entry = ledger.open();
    Duration due = scheduler.now().plus(delay);
    Handle timer =
        scheduler.schedule(
            priority,
            delay,
            () -> {
              ledger.check(scheduler.now().compareTo(due) >= 0, "A timer fired early.");
              entry.settle(Fate.RAN);
            });
    return () -> {
      if (timer.cancel()) {
        entry.settle(Fate.CANCELLED);
      }
    };
  }
}
