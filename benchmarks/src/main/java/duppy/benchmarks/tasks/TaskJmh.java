package duppy.benchmarks.tasks;

import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Workers;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Empty tasks. An invocation ends when all of its tasks have run. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class TaskJmh {
  static final int CHAINS = Workers.LANES;

  /** Odd, so that stepping by it visits every lane, and Netty's loops in turn. */
  private static final int LANE_STEP = 37;

  /** Longs between two chains' counters, which keeps them off each other's cache lines. */
  private static final int STRIDE = 16;

  @Param("IMMEDIATE")
  public PoolKind pool;

  @Param("1")
  public int threads;

  @Param("256000")
  public int operations;

  private final LongAdder ran = new LongAdder();
  private final Runnable count = ran::increment;
  private final long[] linksLeft = new long[(CHAINS + 2) * STRIDE];
  private long submitted;
  private Workers workers;

  /** The untimed batch makes the threads that a pool starts on demand. */
  @Setup
  public void start() {
    workers = pool.start(threads);
    submitAndWait(operations / 16);
  }

  @TearDown
  public void stop() {
    workers.close();
    Verify.count("tasks", submitted, ran.sum());
  }

  @Benchmark
  public void outside() {
    submitAndWait(operations);
  }

  @Benchmark
  public void chains() throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(CHAINS);
    for (int lane = 0; lane < CHAINS; lane++) {
      linksLeft[slot(lane)] = operations / CHAINS;
      workers.execute(lane, new Chain(lane, ended));
    }
    Verify.await("chains", ended);
    Verify.that(
        Arrays.stream(linksLeft).allMatch(left -> left == 0), "A link of a chain ran twice.");
  }

  private void submitAndWait(int tasks) {
    for (int i = 0; i < tasks; i++) {
      workers.execute((i * LANE_STEP) & (Workers.LANES - 1), count);
    }
    submitted += tasks;
    Verify.reaches("tasks", submitted, ran::sum);
  }

  private static int slot(int lane) {
    return (lane + 1) * STRIDE;
  }

  /**
   * Submits itself until its counter is spent: at another rank each time, where there are ranks.
   */
  private final class Chain implements Runnable {
    private final int step = pool.hasRanks() ? LANE_STEP : 0;
    private final int lane;
    private final CountDownLatch ended;

    Chain(int lane, CountDownLatch ended) {
      this.lane = lane;
      this.ended = ended;
    }

    @Override
    public void run() {
      long left = --linksLeft[slot(lane)];
      if (left > 0) {
        workers.execute((lane + (int) left * step) & (Workers.LANES - 1), this);
      } else {
        ended.countDown();
      }
    }
  }
}
