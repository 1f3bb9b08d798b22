package duppy.benchmarks.contention;

import duppy.benchmarks.harness.Verify;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** What urgent and bulk requests have in common, and how each uses it. */
enum Shared {
  NOTHING,
  MONITOR,
  LOCK,
  LOGGER;

  /** A bulk request computes in slices of this length, which are counted for its rate. */
  static final int SLICE_MICROS = 200;

  private static final int HOLD_MICROS = 20;

  /** The code of the requests, for one round. */
  record Handlers(Runnable urgent, Runnable bulkSlice, Closeable resources) implements Closeable {
    @Override
    public void close() throws IOException {
      resources.close();
    }
  }

  Handlers open(Cpu cpu) throws IOException {
    return switch (this) {
      case NOTHING -> around(cpu, () -> cpu.compute(HOLD_MICROS));
      case MONITOR -> monitor(cpu);
      case LOCK -> lock(cpu);
      case LOGGER -> logger(cpu);
    };
  }

  private static Handlers monitor(Cpu cpu) {
    Object monitor = new Object();
    return around(
        cpu,
        () -> {
          synchronized (monitor) {
            cpu.compute(HOLD_MICROS);
          }
        });
  }

  private static Handlers lock(Cpu cpu) {
    ReentrantLock lock = new ReentrantLock();
    return around(
        cpu,
        () -> {
          lock.lock();
          try {
            cpu.compute(HOLD_MICROS);
          } finally {
            lock.unlock();
          }
        });
  }

  /** An urgent request runs {@code section} once, and a bulk one twice in each slice. */
  private static Handlers around(Cpu cpu, Runnable section) {
    Runnable slice =
        () -> {
          for (int i = 0; i < 2; i++) {
            cpu.compute(SLICE_MICROS / 2 - HOLD_MICROS);
            section.run();
          }
        };
    return new Handlers(section, slice, () -> {});
  }

  private static Handlers logger(Cpu cpu) throws IOException {
    Path folder = Files.createTempDirectory("duppy-contention");
    Path log = folder.resolve("requests.log");
    FileHandler file = new FileHandler(log.toString());
    file.setFormatter(new SimpleFormatter());
    Logger logger = Logger.getAnonymousLogger();
    logger.setUseParentHandlers(false);
    logger.addHandler(file);
    return new Handlers(
        () -> {
          logger.info("An urgent request began.");
          logger.info("An urgent request ended.");
        },
        () -> {
          cpu.compute(SLICE_MICROS);
          logger.info("A bulk request goes on.");
        },
        () -> {
          file.close();
          long bytes = Files.size(log);
          Files.delete(log);
          Files.delete(folder);
          Verify.that(bytes > 0, "Nothing was logged.");
        });
  }
}
