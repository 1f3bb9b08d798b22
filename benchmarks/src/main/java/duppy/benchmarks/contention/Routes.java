package duppy.benchmarks.contention;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.Schedulers;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/** How a contender runs each kind of request, and what ends its threads. */
record Routes(Executor urgent, Executor bulk, Runnable stop) implements AutoCloseable {
  /** So many that an urgent request never waits for a thread. */
  private static final int SPARE_THREADS = 32;

  static Routes ranked() {
    Scheduler<Priority> s = Schedulers.mounted(2);
    return new Routes(
        threadEach(s.threadFactory(Priority.direct(10))),
        threadEach(s.threadFactory(Priority.direct(40))),
        s::close);
  }

  /** One pool of platform threads, of which only {@code permits} may be in a bulk request. */
  static Routes behindSemaphore(int permits, int inFlight) {
    ExecutorService pool = JdkPools.fixed(inFlight + SPARE_THREADS);
    Semaphore semaphore = new Semaphore(permits);
    Executor bulk =
        request ->
            pool.execute(() -> {
              semaphore.acquireUninterruptibly();
              try {
                request.run();
              } finally {
                semaphore.release();
              }
            });
    return new Routes(pool, bulk, () -> JdkPools.stop(pool));
  }

  private static Executor threadEach(ThreadFactory threads) {
    return request -> threads.newThread(request).start();
  }

  @Override
  public void close() {
    stop.run();
  }
}
