package duppy.servlet;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.Filter;
import java.util.EnumSet;
import java.util.concurrent.Executors;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The manual's recipe for Jetty. */
final class JettyRecipe {
  private JettyRecipe() {}

  static Server onRankedThreads(Scheduler<Priority> s) {
    QueuedThreadPool pool = new QueuedThreadPool();
    pool.setVirtualThreadsExecutor(
        Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(8))));
    return new Server(pool);
  }

  static void add(ServletContextHandler context, Filter priorities) {
    context.addFilter(priorities, "/*", EnumSet.of(REQUEST, ASYNC, ERROR)).setAsyncSupported(true);
  }
}
