package duppy.benchmarks.contention;

import duppy.benchmarks.harness.Verify;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Keeps a load's requests in flight until it is closed. */
final class BulkClients implements AutoCloseable {
  private final Load load;
  private final Executor route;
  private final Runnable slice;
  private final LongAdder slicesDone = new LongAdder();
  private final LongAdder ended = new LongAdder();
  private int started;
  private volatile boolean closed;

  BulkClients(Load load, Executor route, Runnable slice) {
    this.load = load;
    this.route = route;
    this.slice = slice;
  }

  /** Spreads the first requests over {@code ramp}, so that they do not sleep and wake in step. */
  void start(Duration ramp) {
    long began = System.nanoTime();
    for (; started < load.inFlight(); started++) {
      LockSupport.parkNanos(began + ramp.toNanos() * started / load.inFlight() - System.nanoTime());
      route.execute(this::request);
    }
    Verify.reaches("slices of bulk work", 1, () -> Math.min(1, slicesDone.sum()));
  }

  /** Includes the parts of requests that have not ended, since a round has few of the long ones. */
  double requestsDone() {
    return (double) slicesDone.sum() / load.slices();
  }

  private void request() {
    if (load.sleepMillis() > 0 && !closed) {
      try {
        Thread.sleep(load.sleepMillis());
      } catch (InterruptedException unexpected) {
        throw new IllegalStateException(unexpected);
      }
    }
    for (int i = 0; i < load.slices() && !closed; i++) {
      slice.run();
      slicesDone.increment();
    }
    if (closed) {
      ended.increment();
    } else {
      route.execute(this::request);
    }
  }

  /** Cuts the requests short. One that failed or was lost fails the round. */
  @Override
  public void close() {
    closed = true;
    Verify.reaches("bulk clients that ended", started, ended::sum);
  }
}
