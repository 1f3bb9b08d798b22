package duppy.benchmarks.harness;

import java.lang.management.ManagementFactory;

/** Measures what is reachable. */
public final class Heap {
  private Heap() {}

  public static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
