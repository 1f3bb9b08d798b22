package duppy.benchmarks.overload;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.benchmarks.peers.Schedulers;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Steps that never wait, in a computation, on a scheduler that has a distant timer. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class SyncJmh {
  @Param("100000")
  public int operations;

  private final Semaphore semaphore = new Semaphore(4);
  private final Lock lock = new ReentrantLock();
  private Scheduler<Priority> scheduler;
  private Permits permits;
  private Mutex mutex;

  @Setup
  public void start() {
    scheduler = Schedulers.mounted(1);
    scheduler.schedule(Priority.direct(0), Duration.ofHours(1), () -> {});
    permits = Permits.of(scheduler, 4);
    mutex = Mutex.of(scheduler);
  }

  @TearDown
  public void stop() {
    scheduler.close();
  }

  private long inComputation(Callable<Long> loop) {
    return scheduler.spawn(Priority.direct(40), loop).join();
  }

  @Benchmark
  public long permits() {
    return inComputation(() -> {
      for (int i = 0; i < operations; i++) {
        permits.acquire();
        permits.release();
      }
      return (long) operations;
    });
  }

  @Benchmark
  public long semaphore() {
    return inComputation(() -> {
      for (int i = 0; i < operations; i++) {
        semaphore.acquire();
        semaphore.release();
      }
      return (long) operations;
    });
  }

  @Benchmark
  public long mutex() {
    return inComputation(() -> {
      for (int i = 0; i < operations; i++) {
        mutex.acquire();
        mutex.release();
      }
      return (long) operations;
    });
  }

  @Benchmark
  @SuppressWarnings("LockNotBeforeTry") // Nothing lies between the two.
  public long lock() {
    return inComputation(() -> {
      for (int i = 0; i < operations; i++) {
        lock.lock();
        lock.unlock();
      }
      return (long) operations;
    });
  }

  @Benchmark
  public long checkpoint() {
    return inComputation(() -> {
      for (int i = 0; i < operations; i++) {
        scheduler.checkpoint();
      }
      return (long) operations;
    });
  }

  @Benchmark
  public long clock() {
    return inComputation(() -> {
      long sum = 0;
      for (int i = 0; i < operations; i++) {
        sum += System.nanoTime();
      }
      return sum;
    });
  }
}
