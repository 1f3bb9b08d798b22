package duppy.integration.scheduler.ranked;

import static duppy.api.Priority.direct;

import duppy.api.Priority;
import duppy.integration.scheduler.fixtures.RankedFixture;
import duppy.integration.scheduler.ranked.RankedLivenessTest.Guard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.logging.FileHandler;
import java.util.logging.Handler;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;

/** Loads of bulk work. A test measures a wait by how much of the load went by meanwhile. */
abstract class RankedLoadFixture extends RankedFixture {
  static final Priority URGENT = direct(10);
  static final Priority BULK = direct(40);
  static final long MILLI = 1_000_000;

  private final Logger logger = Logger.getAnonymousLogger();

  /** How the threads of a backlog came to be ready at the bulk rank. */
  enum Arrival {
    STARTED,
    RESCHEDULED,
    WOKEN
  }

  /** Counts the jobs that run a body. Once it is over, they skip that. */
  final class Load {
    final AtomicBoolean over = flag();
    final AtomicInteger begun = new AtomicInteger();
    final AtomicInteger ended = new AtomicInteger();
    final AtomicInteger mostAtOnce = new AtomicInteger();
    private final AtomicInteger running = new AtomicInteger();

    void run(Steps body) throws Exception {
      if (!over.get()) {
        begun.incrementAndGet();
        mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
        body.run();
        running.decrementAndGet();
        ended.incrementAndGet();
      }
    }
  }

  /** Returns once each of these bulk threads is ready to run the body, or has begun it. */
  Load backlog(int threads, Arrival arrival, Steps body) {
    Load load = new Load();
    Latch latch = latch();
    AtomicInteger arrived = new AtomicInteger();
    Steps steps =
        () -> {
          arrived.incrementAndGet();
          if (arrival == Arrival.RESCHEDULED) {
            s.reschedule(BULK);
          } else if (arrival == Arrival.WOKEN) {
            latch.pass();
          }
          load.run(body);
        };
    for (int i = 0; i < threads; i++) {
      ranked(arrival == Arrival.RESCHEDULED ? direct(8) : BULK, steps);
    }
    until(() -> arrival == Arrival.STARTED || arrived.get() == threads);
    latch.open();
    return load;
  }

  /** Runs the steps on a new urgent thread, and returns how far the count rose until they ended. */
  int riseDuring(IntSupplier count, Steps steps) throws InterruptedException, ExecutionException {
    int before = count.getAsInt();
    FutureTask<Integer> rise =
        new FutureTask<>(() -> {
          steps.run();
          return count.getAsInt() - before;
        });
    ranked(URGENT, rise::run);
    return rise.get();
  }

  /** Holds the guard on a platform thread, until the latch opens. */
  Latch holdOutside(Guard guard) {
    Latch latch = latch();
    Thread.ofPlatform().daemon().start(unchecked(() -> guard.hold(latch::pass)));
    latch.awaitArrival();
    return latch;
  }

  /** Returns a logger whose callers share the lock of one file. */
  Logger loggerIn(Path folder) throws IOException {
    logger.setUseParentHandlers(false);
    logger.addHandler(new FileHandler(folder.resolve("log").toString()));
    return logger;
  }

  @AfterEach
  void closeLog() {
    for (Handler handler : logger.getHandlers()) {
      handler.close();
    }
  }
}
