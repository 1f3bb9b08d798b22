package duppy.stress.soak;

import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.stress.soak.Ledger.Fate;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Starts ranked threads that wait in the JDK and in Duppy, and throw or are interrupted. */
final class RandomThreads {
  private final RandomComputations computations;
  private final Scheduler<Priority> scheduler;
  private final Ledger ledger;
  private final Lock lock = new ReentrantLock();
  private final Object monitor = new Object();

  RandomThreads(RandomComputations computations) {
    this.computations = computations;
    scheduler = computations.scheduler();
    ledger = computations.ledger();
  }

  /** The threads pool has none. */
  static boolean suit(Scheduler<?> scheduler) {
    return !scheduler.snapshot().pool().equals("threads");
  }

  void add() {
    Thread thread = scheduler.threadFactory(Dice.priority()).newThread(body());
    thread.start();
    if (Dice.oneIn(4)) {
      computations.tasks().soon(thread::interrupt);
    }
  }

  private Runnable body() {
    Ledger.Entry entry = ledger.open();
    return () -> {
      Fate fate = Fate.RAN;
      try {
        for (int steps = Dice.below(5); steps > 0; steps--) {
          step();
        }
        if (Dice.oneIn(10)) {
          ledger.fail();
        }
      } catch (InterruptedException | Cancelled interrupted) {
        fate = Fate.CANCELLED;
      } finally {
        entry.settle(fate);
      }
    };
  }

  private void step() throws InterruptedException {
    switch (Dice.below(10)) {
      case 0 -> Thread.sleep(Dice.delay());
      case 1 -> Thread.startVirtualThread(body()).join();
      case 2 -> {
        lock.lockInterruptibly();
        try {
          Thread.yield();
        } finally {
          lock.unlock();
        }
      }
      case 3 -> {
        synchronized (monitor) {
          Thread.yield();
        }
      }
      case 4 -> {
        CountDownLatch latch = new CountDownLatch(1);
        computations.tasks().soon(latch::countDown);
        latch.await();
      }
      default -> computations.step();
    }
  }
}
