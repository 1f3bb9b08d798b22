package duppy.benchmarks.peers;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.concurrent.ExecutorService;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Whatever runs tasks. */
public interface Workers extends AutoCloseable {
  int LANES = 64;

  /**
   * Runs a task soon.
   *
   * @param lane from 0 to 63: the rank where there are ranks, and for Netty the choice of loop
   */
  void execute(int lane, Runnable task);

  @Override
  void close();

  static Workers of(ExecutorService pool) {
    return new Workers() {
      @Override
      public void execute(int lane, Runnable task) {
        pool.execute(task);
      }

      @Override
      public void close() {
        JdkPools.stop(pool);
      }
    };
  }

  static Workers of(Scheduler<Priority> scheduler, IntFunction<Priority> priorityOfLane) {
    Priority[] priorities =
        IntStream.range(0, LANES).mapToObj(priorityOfLane).toArray(Priority[]::new);
    return new Workers() {
      @Override
      public void execute(int lane, Runnable task) {
        scheduler.submit(priorities[lane], task);
      }

      @Override
      public void close() {
        scheduler.close();
      }
    };
  }

  /** Starts threads directly, which spares them an executor's set of live threads. */
  static Workers virtualThreads(int carriers) {
    VirtualThreads.useCarriers(carriers);
    return new Workers() {
      @Override
      public void execute(int lane, Runnable task) {
        Thread.startVirtualThread(task);
      }

      @Override
      public void close() {}
    };
  }
}
