package duppy.spring;

import java.lang.management.ManagementFactory;
import jdk.management.VirtualThreadSchedulerMXBean;

/**
 * Gives the JDK's scheduler as many more carriers as the server would have had threads. It has one
 * for each core and preempts nothing, so that few long computations would stop the whole service.
 */
final class JdkCarriers {
  private static final boolean ARE_OURS_TO_SET =
      System.getProperty("jdk.virtualThreadScheduler.parallelism") == null
          && ModuleLayer.boot().findModule("jdk.management").isPresent();

  private boolean areAdded;

  /** It starts no thread before that is needed. */
  synchronized void setAdded(boolean added) {
    if (ARE_OURS_TO_SET && added != areAdded) {
      areAdded = added;
      var jdk = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
      int change = added ? HandlerLimit.USUAL_THREADS : -HandlerLimit.USUAL_THREADS;
      try {
        jdk.setParallelism(Math.max(1, jdk.getParallelism() + change));
      } catch (UnsupportedOperationException _) {
        // The application has a scheduler of its own, and sizes that itself.
      }
    }
  }
}
