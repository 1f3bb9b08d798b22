package duppy.benchmarks.peers;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/** Whatever runs tasks. */
public interface Workers extends AutoCloseable {
  int LANES = 64;

  /**
   * Runs a task soon.
   *
   * @param lane from 0 to 63: the rank where there are ranks, and for Netty the choice of loop
   */
  void execute(int lane, Runnable task);

  /** Called by a long task between its steps. */
  default void checkpoint() {}

  @Override
  void close();

  static Workers of(ExecutorService pool) {
    return of(pool, () -> JdkPools.stop(pool));
  }

  static Workers of(Executor executor, Runnable stop) {
    return new Workers() {
      @Override
      public void execute(int lane, Runnable task) {
        executor.execute(task);
      }

      @Override
      public void close() {
        stop.run();
      }
    };
  }

  /** Starts threads directly, which spares them an executor's set of live threads. */
  static Workers virtualThreads(int carriers) {
    VirtualThreads.useCarriers(carriers);
    return of(Thread::startVirtualThread, () -> {});
  }
}
