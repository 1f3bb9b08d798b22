package duppy.stress.soak;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Stream;

/** Permits and two mutexes that random work shares, and holds across a wait. */
final class RandomLocks {
  private static final int PERMITS = 40;

  private final Scheduler<Priority> scheduler;
  private final Ledger ledger;
  private final Permits permits;
  private final List<Mutex> mutexes;
  private final AtomicIntegerArray holders = new AtomicIntegerArray(2);

  RandomLocks(Scheduler<Priority> scheduler, Ledger ledger) {
    this.scheduler = scheduler;
    this.ledger = ledger;
    permits = Permits.of(scheduler, PERMITS);
    mutexes = List.of(Mutex.of(scheduler), Mutex.of(scheduler));
  }

  void step() {
    if (Dice.oneIn(2)) {
      permits.acquire();
    } else if (!permits.tryAcquire(Dice.delay())) {
      return;
    }
    try {
      hold(Dice.below(mutexes.size()));
    } finally {
      permits.release();
    }
  }

  /** Takes the mutexes from {@code index} on, in order. */
  private void hold(int index) {
    if (index == mutexes.size()) {
      scheduler.reschedule(Dice.priority());
      return;
    }
    Mutex mutex = mutexes.get(index);
    if (Dice.oneIn(2)) {
      mutex.acquire();
    } else if (!mutex.tryAcquire(Dice.delay())) {
      return;
    }
    try {
      ledger.check(holders.incrementAndGet(index) == 1, "A mutex had two holders.");
      hold(index + 1);
    } finally {
      holders.decrementAndGet(index);
      mutex.release();
    }
  }

  void requireAllFree() {
    long free = Stream.generate(permits::tryAcquire).limit(PERMITS + 1).filter(got -> got).count();
    ledger.check(free == PERMITS, "There are " + free + " permits.");
    ledger.check(mutexes.stream().allMatch(Mutex::tryAcquire), "A mutex is still held.");
  }
}
