package duppy.servlet;

import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.ee11.servlet.AsyncContextEvent;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;

/**
 * A timer that never loses a short async timeout. Jetty 12.1 schedules a timeout before it stores
 * the task, and ignores one that fires in between, so that the request hangs. It does both under
 * the request's lock.
 */
final class JettyTimer extends ScheduledExecutorScheduler {
  @Override
  public Task schedule(Runnable task, long delay, TimeUnit unit) {
    return super.schedule(
        () -> {
          if (task instanceof AsyncContextEvent timeout) {
            // Called only to wait for that lock.
            timeout.getServletRequestState().isSuspended();
          }
          task.run();
        },
        delay,
        unit);
  }
}
