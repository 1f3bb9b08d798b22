package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Verify;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One ranked thread enters a band's gate from a more urgent rank and leaves it, with no backlog.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class EnterJmh {
  @Param("false")
  public boolean hasFlow;

  @Param("100000")
  public int operations;

  private GatedThreads threads;

  @Setup
  public void start() {
    threads = new GatedThreads(1);
  }

  @TearDown
  public void stop() {
    threads.close();
  }

  @Benchmark
  public void enterAndClose() throws InterruptedException {
    String flow = hasFlow ? "tenant" : null;
    long before = threads.count().admitted();
    CountDownLatch ended = new CountDownLatch(1);
    threads.start(() -> {
      for (int i = 0; i < operations; i++) {
        threads.gate.enter(flow).close();
      }
      ended.countDown();
    });
    Verify.await("threads", ended);
    Verify.count("admissions", operations, threads.count().admitted() - before);
  }
}
