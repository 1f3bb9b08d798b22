package duppy.servlet.recipes;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The manual's recipe for Jetty. */
public final class JettyRecipe {
  private JettyRecipe() {}

  public static Server onRankedThreads(Scheduler<Priority> s) {
    Executor ranked = Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(10)));
    QueuedThreadPool pool =
        new QueuedThreadPool() {
          @Override
          public void execute(Runnable job) {
            // Jetty gives its own threads a connection whose next request is there already.
            if (job instanceof Connection) {
              ranked.execute(job);
            } else {
              super.execute(job);
            }
          }
        };
    pool.setVirtualThreadsExecutor(ranked);
    return new Server(pool);
  }
}
