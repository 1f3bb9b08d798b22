package duppy.benchmarks.peers;

import java.lang.management.ManagementFactory;
import jdk.management.VirtualThreadSchedulerMXBean;

/** Gives virtual threads as many carriers as the other contenders have workers. */
public final class VirtualThreads {
  private VirtualThreads() {}

  public static void useCarriers(int carriers) {
    ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class)
        .setParallelism(carriers);
  }
}
