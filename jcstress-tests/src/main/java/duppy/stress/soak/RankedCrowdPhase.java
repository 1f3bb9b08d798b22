package duppy.stress.soak;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.stress.soak.Ledger.Fate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/** A crowd of ranked threads, all parked at once, and then woken, interrupted or left by a stop. */
final class RankedCrowdPhase {
  private static final int MOST_READY = 10_000;
  private static final Duration TIMEOUT = Duration.ofDays(1);

  private RankedCrowdPhase() {}

  static void run(Scheduler<Priority> scheduler, Ledger ledger, int count) {
    CountDownLatch latch = new CountDownLatch(1);
    CountDownLatch afterStop = new CountDownLatch(1);
    IVar<Boolean> cell = IVar.on(Runnable::run);
    List<Thread> threads = new ArrayList<>();
    AtomicLong begun = new AtomicLong();
    for (int i = 0; i < count; i++) {
      Ledger.Entry entry = ledger.open();
      // Of each hundred, one outlives the stop, nine are interrupted, and the others are woken.
      int lot = i % 100;
      Runnable body =
          () -> {
            begun.incrementAndGet();
            try {
              if (lot == 0) {
                afterStop.await();
              } else if (lot < 10) {
                Thread.sleep(TIMEOUT);
              } else if (lot < 55) {
                latch.await();
              } else {
                cell.join();
              }
              entry.settle(lot == 0 ? Fate.STOPPED : Fate.RAN);
            } catch (InterruptedException interrupted) {
              entry.settle(Fate.CANCELLED);
            }
          };
      Priority priority = lot % 2 == 0 ? Priority.immediate(lot / 2) : Priority.direct(lot / 2);
      threads.add(scheduler.threadFactory(priority).newThread(body));
      threads.getLast().start();
      int wanted = i - MOST_READY;
      ledger.await("threads yet to begin", () -> wanted - begun.get(), scheduler);
    }
    ledger.await("threads yet to park", () -> count - scheduler.snapshot().waiting(), scheduler);
    latch.countDown();
    cell.fill(true);
    for (int i = 0; i < count; i++) {
      if (i % 100 > 0 && i % 100 < 10) {
        threads.get(i).interrupt();
      }
    }
    ledger.awaitAtMost(count / 100, scheduler);
    Soak.stop(scheduler, ledger);
    afterStop.countDown();
    ledger.awaitAtMost(0, scheduler);
    ledger.await("live threads", () -> threads.stream().filter(Thread::isAlive).count(), scheduler);
    ledger.check(
        ledger.total(Fate.CANCELLED) == 9L * count / 100
            && ledger.total(Fate.STOPPED) == count / 100,
        "Threads ended in other ways than they should: " + ledger);
  }
}
