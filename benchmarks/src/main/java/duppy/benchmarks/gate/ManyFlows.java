package duppy.benchmarks.gate;

import duppy.api.Snapshot;
import duppy.benchmarks.harness.Heap;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * Flows that each come once. Many threads bring them and share one permit, so that there is a line:
 * only then is a flow charged for its time, and worth remembering.
 *
 * @param flows how many come in a round of a second or more; a shorter one has fewer
 */
record ManyFlows(int flows) implements Workload {
  private static final int THREADS = 50;

  @Override
  public Sample measure(Duration length) throws InterruptedException {
    int each = (int) Math.max(1, flows * Math.min(1_000, length.toMillis()) / 1_000 / THREADS);
    try (GatedThreads threads = new GatedThreads(1)) {
      Pool pool = threads.newPool(1);
      CountDownLatch ended = new CountDownLatch(THREADS);
      long heapBefore = Heap.liveBytes();
      long began = System.nanoTime();
      // Held until all have come, or the first thread could finish before the second began.
      pool.acquire().run();
      for (int i = 0; i < THREADS; i++) {
        long first = (long) i * each;
        threads.start(() -> {
          for (long key = first; key < first + each; key++) {
            try (var _ = threads.gate.enterWhenFree(key)) {
              pool.acquire().run();
              pool.release().run();
            }
          }
          ended.countDown();
        });
      }
      Verify.reaches("threads at the gate", THREADS, () -> pending(threads.count()));
      pool.release().run();
      Verify.await("threads", ended);
      double nanosEach = (double) (System.nanoTime() - began) / each / THREADS;
      long lasting = Heap.liveBytes() - heapBefore;
      Verify.count("admissions", (long) each * THREADS, threads.count().admitted());
      return Sample.of(Metric.TIME, nanosEach).and(Metric.LASTING_HEAP, lasting / 1e3);
    }
  }

  private static long pending(Snapshot.GateCount count) {
    return count.inside() + count.waiting();
  }
}
