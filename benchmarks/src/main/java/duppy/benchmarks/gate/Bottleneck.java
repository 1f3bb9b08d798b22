package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Busy;
import duppy.benchmarks.harness.CpuClock;
import java.time.Duration;

/** What limits the work. Its capacity is known exactly: {@code size} seconds of work a second. */
enum Bottleneck {
  CPU("CPU", Runtime.getRuntime().availableProcessors(), Duration.ofMillis(10)),
  POOL("pool", 8, Duration.ofMillis(25));

  /** So short that little of a request's work is counted on the wrong side of a window's edge. */
  private static final long SLICE_NANOS = 1_000_000;

  final String label;
  final int size;
  private final long usualNanos;

  Bottleneck(String label, int size, Duration usual) {
    this.label = label;
    this.size = size;
    usualNanos = usual.toNanos();
  }

  /** The cost of a request, where a case does not give another. */
  Duration usualCost() {
    return Duration.ofNanos(usualNanos);
  }

  void use(Request request, Pool pool) {
    if (this == CPU) {
      for (long left = request.costNanos(); left > 0; left -= SLICE_NANOS) {
        long began = System.nanoTime();
        compute(Math.min(left, SLICE_NANOS));
        request.worked(Math.min(left, SLICE_NANOS), began);
      }
    } else {
      pool.acquire().run();
      long began = System.nanoTime();
      long cost = request.costNanos();
      Round.sleepUntil(began + cost);
      request.worked(cost, began);
      pool.release().run();
    }
  }

  /** By the thread's own clock, since time off the core is not work. */
  private static void compute(long nanos) {
    long end = CpuClock.OF_CALLER.nanos() + nanos;
    for (long left = nanos; left > 0; left = end - CpuClock.OF_CALLER.nanos()) {
      Busy.forNanos(left);
    }
  }
}
