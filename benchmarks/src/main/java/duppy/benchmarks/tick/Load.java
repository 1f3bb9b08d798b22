package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Busy;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Workers;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;

/** Tasks that keep the processors busy, in slices of 50 µs, until they are stopped. */
final class Load {
  private static final long SLICE_NANOS = 50_000;

  private final LongAdder slices = new LongAdder();
  private final CountDownLatch running;
  private volatile boolean stopped;

  private Load(int tasks) {
    running = new CountDownLatch(tasks);
  }

  /** Each task submits itself again after a slice. */
  static Load circulating(Workers workers, int tasks, IntFunction<Integer> laneOfTask) {
    Load load = new Load(tasks);
    for (int i = 0; i < tasks; i++) {
      int lane = laneOfTask.apply(i);
      workers.execute(
          lane,
          new Runnable() {
            @Override
            public void run() {
              if (load.work()) {
                workers.execute(lane, this);
              }
            }
          });
    }
    return load;
  }

  /** Each task keeps its thread, and calls {@code betweenSlices} after each slice. */
  static Load looping(Workers workers, int tasks, Runnable betweenSlices) {
    Load load = new Load(tasks);
    for (int i = 0; i < tasks; i++) {
      workers.execute(
          0,
          () -> {
            while (load.work()) {
              betweenSlices.run();
            }
          });
    }
    return load;
  }

  double slicesPerSecondOver(Duration length) throws InterruptedException {
    long start = System.nanoTime();
    long before = slices.sum();
    Thread.sleep(length);
    return (slices.sum() - before) * 1e9 / (System.nanoTime() - start);
  }

  void stop() throws InterruptedException {
    Verify.reaches("first slice of bulk work", 1, () -> Math.min(1, slices.sum()));
    stopped = true;
    Verify.await("bulk tasks", running);
  }

  private boolean work() {
    if (stopped) {
      running.countDown();
      return false;
    }
    Busy.forNanos(SLICE_NANOS);
    slices.increment();
    return true;
  }
}
