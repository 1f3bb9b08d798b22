package duppy.benchmarks.coordination;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Scope;
import duppy.benchmarks.harness.Heap;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.peers.Schedulers;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** The heap that timeouts leave behind in a computation that is still alive. */
record TimeoutHeapWorkload(int timeouts) implements Workload {
  /** Some bodies park, since a timeout might put off its work until a wait. */
  private static final int BODIES_PER_PARK = 100;

  @Override
  public Sample measure(Duration length) {
    try (Scheduler<Priority> scheduler = Schedulers.mounted(1)) {
      long kept = scheduler.spawn(CoordinationRows.PRIORITY, () -> bytesKept(scheduler)).join();
      return Sample.of(Metric.BYTES, (double) kept / timeouts);
    }
  }

  private long bytesKept(Scheduler<Priority> scheduler) throws TimeoutException {
    repeat(scheduler, BODIES_PER_PARK);
    long before = Heap.liveBytes();
    repeat(scheduler, timeouts);
    return Heap.liveBytes() - before;
  }

  private static void repeat(Scheduler<Priority> scheduler, int times) throws TimeoutException {
    long sum = 0;
    for (int i = 0; i < times; i++) {
      int number = i;
      sum += Scope.withTimeout(scheduler, CoordinationRows.TIMEOUT, () -> body(scheduler, number));
    }
    Verify.count("as the sum of the bodies", times * (times - 1L) / 2, sum);
  }

  private static int body(Scheduler<Priority> scheduler, int number) {
    if (number % BODIES_PER_PARK == 0) {
      scheduler.reschedule(CoordinationRows.PRIORITY);
    }
    return number;
  }
}
