package duppy.benchmarks.tick;

import duppy.benchmarks.harness.Busy;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** What a bulk task does, in slices of 50 µs. */
enum Chore {
  EVEN,

  /** By chance: in a fixed pattern, two workers could always take their long tasks in turn. */
  UNEVEN {
    @Override
    int slices() {
      return ThreadLocalRandom.current().nextInt(100) == 0 ? 100 : 1;
    }
  },

  /** Allocates 32 KiB and keeps an eighth for a while, so that a collection has live data. */
  ALLOCATING {
    @Override
    void runSlice() {
      long began = System.nanoTime();
      byte[][] newest = new byte[16][];
      for (int i = 0; i < 128; i++) {
        newest[i % newest.length] = new byte[256];
      }
      KEPT.set(ThreadLocalRandom.current().nextInt(KEPT.length()), newest);
      Busy.forNanos(SLICE_NANOS - (System.nanoTime() - began));
    }
  };

  static final long SLICE_NANOS = 50_000;

  private static final AtomicReferenceArray<byte[][]> KEPT = new AtomicReferenceArray<>(2_048);

  /** How many slices the next task has. */
  int slices() {
    return 1;
  }

  void runSlice() {
    Busy.forNanos(SLICE_NANOS);
  }
}
