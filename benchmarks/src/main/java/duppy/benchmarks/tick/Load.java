package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Workers;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntUnaryOperator;

/** Tasks that keep the processors busy until they are stopped. */
final class Load {
  private final LongAdder slices = new LongAdder();
  private final Workers workers;
  private final Chore chore;
  private final int tasks;
  private final CountDownLatch running;
  private volatile boolean stopped;

  private Load(Workers workers, Chore chore, int tasks) {
    this.workers = workers;
    this.chore = chore;
    this.tasks = tasks;
    this.running = new CountDownLatch(tasks);
  }

  static Load none(Workers workers) {
    return new Load(workers, Chore.EVEN, 0);
  }

  /** Each task submits itself again after its chore. */
  static Load circulating(Workers workers, Chore chore, int tasks, IntUnaryOperator laneOfTask) {
    Load load = new Load(workers, chore, tasks);
    for (int i = 0; i < tasks; i++) {
      int lane = laneOfTask.applyAsInt(i);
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
    Load load = new Load(workers, Chore.EVEN, tasks);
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

  boolean isEmpty() {
    return tasks == 0;
  }

  long nanosOfWork() {
    return slices.sum() * Chore.SLICE_NANOS;
  }

  void stop() throws InterruptedException {
    if (!isEmpty()) {
      Verify.reaches("first slice of bulk work", 1, () -> Math.min(1, slices.sum()));
    }
    stopped = true;
    Verify.await("bulk tasks", running);
  }

  private boolean work() {
    if (stopped) {
      running.countDown();
      return false;
    }
    for (int left = chore.slices(); left > 0; left--) {
      chore.runSlice();
      slices.increment();
      workers.checkpoint();
    }
    return true;
  }
}
