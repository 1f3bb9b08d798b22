package duppy.api.internal.queue;

import duppy.api.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts of nanosecond values, in eight buckets for each power of two. */
final class Histogram {
  private static final int PRECISION_BITS = 3;
  private static final int BUCKETS = Long.SIZE << PRECISION_BITS;

  private final AtomicLongArray weights = new AtomicLongArray(BUCKETS);
  private final AtomicLong samples = new AtomicLong();
  private final AtomicLong max = new AtomicLong();

  void record(long nanos, long weight) {
    for (long seen = max.get(); nanos > seen; seen = max.get()) {
      max.compareAndSet(seen, nanos);
    }
    weights.addAndGet(bucketOf(nanos), weight);
    samples.incrementAndGet();
  }

  static Snapshot.Lateness summarize(List<Histogram> parts) {
    long[] sum = new long[BUCKETS];
    long total = 0;
    long count = 0;
    long longest = 0;
    for (Histogram part : parts) {
      count += part.samples.get();
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        long weight = part.weights.get(bucket);
        sum[bucket] += weight;
        total += weight;
      }
      longest = Math.max(longest, part.max.get());
    }
    return new Snapshot.Lateness(
        count,
        percentile(sum, total * 0.50, longest),
        percentile(sum, total * 0.99, longest),
        Duration.ofNanos(longest));
  }

  private static Duration percentile(long[] weights, double wanted, long longest) {
    int bucket = 0;
    for (long seen = weights[0]; seen < wanted; seen += weights[bucket]) {
      bucket++;
    }
    return Duration.ofNanos(Math.min(longest, highestIn(bucket)));
  }

  private static int bucketOf(long nanos) {
    int shift = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(nanos) - PRECISION_BITS);
    return (shift << PRECISION_BITS) + (int) (nanos >>> shift);
  }

  private static long highestIn(int bucket) {
    int shift = Math.max(0, (bucket >>> PRECISION_BITS) - 1);
    long leading = (long) bucket - (shift << PRECISION_BITS);
    return ((leading + 1) << shift) - 1;
  }
}
