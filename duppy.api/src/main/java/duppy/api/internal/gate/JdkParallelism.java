package duppy.api.internal.gate;

import java.lang.management.ManagementFactory;
import jdk.management.VirtualThreadSchedulerMXBean;

/**
 * Gives the JDK's scheduler more carriers. It preempts nothing, so the plain virtual threads inside
 * a gate would otherwise keep them all from more urgent ones.
 */
final class JdkParallelism {
  private static final boolean IS_OURS_TO_SET =
      System.getProperty("jdk.virtualThreadScheduler.parallelism") == null
          && ModuleLayer.boot().findModule("jdk.management").isPresent();

  private JdkParallelism() {}

  static void change(int carriers) {
    if (IS_OURS_TO_SET && carriers != 0) {
      Bean.change(carriers);
    }
  }

  /** Loaded only if its module is there. */
  private static final class Bean {
    static synchronized void change(int carriers) {
      var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
      try {
        scheduler.setParallelism(Math.max(1, scheduler.getParallelism() + carriers));
      } catch (UnsupportedOperationException _) {
        // The program has a scheduler of its own, and sizes that itself.
      }
    }
  }
}
