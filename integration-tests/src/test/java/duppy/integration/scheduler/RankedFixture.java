package duppy.integration.scheduler;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;

/** Starts ranked threads, and keeps workers busy without blocking them. */
abstract class RankedFixture extends Fixture {
  interface Steps {
    void run() throws Exception;
  }

  private final List<AtomicBoolean> flags = new CopyOnWriteArrayList<>();

  @AfterEach
  void endFloodsAndSpins() {
    flags.forEach(flag -> flag.set(true));
  }

  /** Returns a flag that the end of the test sets. */
  AtomicBoolean flag() {
    AtomicBoolean flag = new AtomicBoolean();
    flags.add(flag);
    return flag;
  }

  static Runnable unchecked(Steps steps) {
    return () -> {
      try {
        steps.run();
      } catch (RuntimeException failure) {
        throw failure;
      } catch (Exception failure) {
        throw new AssertionError(failure);
      }
    };
  }

  Thread ranked(Priority priority, Steps steps) {
    Thread thread = s.threadFactory(priority).newThread(unchecked(steps));
    thread.start();
    return thread;
  }

  /** Returns once the thread has started and waits. */
  Thread waiting(Priority priority, Steps steps) {
    return awaitBlocked(ranked(priority, steps));
  }

  /** Runs a plain task, and returns its thread once that waits. */
  Thread waitingTask(Priority priority, Steps steps) {
    AtomicReference<Thread> thread = new AtomicReference<>();
    Runnable body = unchecked(steps);
    s.submit(
        priority,
        () -> {
          thread.set(Thread.currentThread());
          body.run();
        });
    until(() -> thread.get() != null);
    return awaitBlocked(thread.get());
  }

  static Thread awaitBlocked(Thread thread) {
    until(() -> thread.getState() != Thread.State.RUNNABLE);
    return thread;
  }

  static void awaitRunnable(Thread thread) {
    until(() -> thread.getState() == Thread.State.RUNNABLE);
  }

  /** Holds one place in a ranked thread that spins. */
  AtomicBoolean spin(Priority priority) {
    AtomicBoolean over = flag();
    AtomicBoolean began = new AtomicBoolean();
    ranked(
        priority,
        () -> {
          began.set(true);
          while (!over.get()) {
            Thread.onSpinWait();
          }
        });
    until(began::get);
    return over;
  }

  /** Keeps tasks of that priority ready until the flag is set, and counts them. */
  AtomicLong flood(Priority priority, AtomicBoolean over) {
    AtomicLong count = new AtomicLong();
    Scheduler<Priority> scheduler = s;
    Runnable task =
        new Runnable() {
          @Override
          public void run() {
            count.incrementAndGet();
            compute(20_000);
            try {
              if (!over.get()) {
                scheduler.submit(priority, this);
              }
            } catch (RejectedExecutionException stopped) {
              over.set(true);
            }
          }
        };
    for (int i = 0; i < 16; i++) {
      s.submit(priority, task);
    }
    return count;
  }

  static void compute(long nanos) {
    for (long began = System.nanoTime(); System.nanoTime() - began < nanos; ) {
      Thread.onSpinWait();
    }
  }

  static void joinAll(Thread... threads) throws InterruptedException {
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
