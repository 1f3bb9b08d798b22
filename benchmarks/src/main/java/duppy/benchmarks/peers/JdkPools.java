package duppy.benchmarks.peers;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The JDK's pools, each with the settings that suit many small independent tasks. */
public final class JdkPools {
  private JdkPools() {}

  public static ForkJoinPool forkJoin(int threads) {
    return new ForkJoinPool(
        threads, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, /* asyncMode= */ true);
  }

  /** Without the removal policy, a cancelled timer would stay in the heap until its deadline. */
  public static ScheduledThreadPoolExecutor scheduled(int threads) {
    ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(threads);
    pool.setRemoveOnCancelPolicy(true);
    pool.prestartAllCoreThreads();
    return pool;
  }

  public static ThreadPoolExecutor fixed(int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    pool.prestartAllCoreThreads();
    return pool;
  }

  public static void stop(ExecutorService pool) {
    pool.shutdownNow();
    pool.close();
  }
}
