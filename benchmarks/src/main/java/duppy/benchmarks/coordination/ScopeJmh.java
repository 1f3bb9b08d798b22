package duppy.benchmarks.coordination;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Scope;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.VirtualThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * An owner that fans out, waits and adds up the results, again and again. An operation is a fork.
 */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ScopeJmh {
  @Param("3")
  public int forks;

  @Param("1")
  public int threads;

  @Param("30000")
  public int operations;

  private Scheduler<Priority> scheduler;
  private ExecutorService executor;
  private List<Callable<Integer>> bodies;

  @Setup
  public void start() {
    VirtualThreads.useCarriers(threads);
    scheduler = Schedulers.mounted(threads);
    executor = Executors.newVirtualThreadPerTaskExecutor();
    bodies = IntStream.rangeClosed(1, forks).<Callable<Integer>>mapToObj(n -> () -> n).toList();
  }

  @TearDown
  public void stop() {
    scheduler.close();
    executor.close();
  }

  @Benchmark
  public void scope() {
    check(scheduler.spawn(CoordinationRows.PRIORITY, () -> repeat(this::sumInScope)).join());
  }

  @Benchmark
  public void invokeAll() throws Exception {
    check(executor.submit(() -> repeat(this::sumOfInvokeAll)).get(20, TimeUnit.SECONDS));
  }

  private long sumInScope() throws Exception {
    List<Computation<Integer>> results =
        Scope.run(
            scheduler,
            scope -> {
              List<Computation<Integer>> forked = new ArrayList<>(forks);
              for (Callable<Integer> body : bodies) {
                forked.add(scope.fork(CoordinationRows.PRIORITY, body));
              }
              return forked;
            });
    long sum = 0;
    for (Computation<Integer> result : results) {
      sum += result.join();
    }
    return sum;
  }

  private long sumOfInvokeAll() throws InterruptedException {
    long sum = 0;
    for (Future<Integer> result : executor.invokeAll(bodies)) {
      sum += result.resultNow();
    }
    return sum;
  }

  private long repeat(Callable<Long> fanOut) throws Exception {
    long sum = 0;
    for (int forked = 0; forked < operations; forked += forks) {
      sum += fanOut.call();
    }
    return sum;
  }

  private void check(long sum) {
    Verify.count("as the sum of the forks", operations * (forks + 1L) / 2, sum);
  }
}
