package duppy.benchmarks.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** The time, CPU and heap that this whole process has used. */
public record Usage(long nanos, long cpuNanos, long allocatedBytes) {
  private static final CpuClock CPU = new CpuClock(ProcessHandle.current());
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  public static Usage soFar() {
    return new Usage(System.nanoTime(), CPU.nanos(), THREADS.getTotalThreadAllocatedBytes());
  }

  public static Usage since(Usage start) {
    Usage end = soFar();
    return new Usage(
        end.nanos - start.nanos,
        end.cpuNanos - start.cpuNanos,
        end.allocatedBytes - start.allocatedBytes);
  }

  public double percentOfACore() {
    return 100.0 * cpuNanos / nanos;
  }
}
