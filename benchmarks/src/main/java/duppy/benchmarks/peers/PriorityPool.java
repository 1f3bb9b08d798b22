package duppy.benchmarks.peers;

import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The usual hand-made priority pool: lowest rank first, then oldest. */
public final class PriorityPool implements Workers {
  private record Ranked(long order, Runnable task) implements Runnable, Comparable<Ranked> {
    @Override
    public void run() {
      task.run();
    }

    @Override
    public int compareTo(Ranked other) {
      return Long.compare(order, other.order);
    }
  }

  private final AtomicLong sequence = new AtomicLong();
  private final ThreadPoolExecutor pool;

  public PriorityPool(int threads) {
    pool =
        new ThreadPoolExecutor(
            threads, threads, 0, TimeUnit.SECONDS, new PriorityBlockingQueue<>());
    pool.prestartAllCoreThreads();
  }

  @Override
  public void execute(int rank, Runnable task) {
    pool.execute(new Ranked(((long) rank << 56) | sequence.getAndIncrement(), task));
  }

  @Override
  public void close() {
    JdkPools.stop(pool);
  }
}
