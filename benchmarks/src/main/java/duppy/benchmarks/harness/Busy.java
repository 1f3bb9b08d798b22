package duppy.benchmarks.harness;

/** Stands for real work. */
public final class Busy {
  private Busy() {}

  public static void forNanos(long nanos) {
    for (long began = System.nanoTime(); System.nanoTime() - began < nanos; ) {
      // No spin-wait hint, which real work would not give.
    }
  }
}
