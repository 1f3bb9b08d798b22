package duppy.spring;

import java.util.concurrent.Executor;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.Container;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;

/** Gives Jetty the request threads. It keeps its own for accepting and selecting. */
record JettyThreads(RequestThreads threads, HandlerLimit limit)
    implements WebServerFactoryCustomizer<JettyServletWebServerFactory>, Ordered {
  /** After Spring Boot's, which set a pool, and before the application's, which may set theirs. */
  @Override
  public int getOrder() {
    return 2;
  }

  @Override
  public void customize(JettyServletWebServerFactory factory) {
    if (threads.areAllowed()) {
      Pool pool = new Pool();
      if (factory.getThreadPool() instanceof QueuedThreadPool boots) {
        pool.setMinThreads(boots.getMinThreads());
        pool.setMaxThreads(boots.getMaxThreads());
        pool.setIdleTimeout(boots.getIdleTimeout());
      }
      factory.setThreadPool(pool);
    }
    factory.addServerCustomizers(server ->
        server.addEventListener(
            new LifeCycle.Listener() {
              // By then the application has set what it wants.
              @Override
              public void lifeCycleStarting(LifeCycle starting) {
                customize(server);
              }
            }));
  }

  private void customize(Server server) {
    if (server.getThreadPool() instanceof Pool pool && pool.getVirtualThreadsExecutor() == null) {
      pool.setVirtualThreadsExecutor(threads.use());
      limit.follow("server.jetty.threads.max", pool.getMaxThreads());
    } else {
      threads.decline();
      limit.decline();
    }
    // Spring Boot takes the connectors away, and adds them again when the application is ready.
    server.addEventListener(
        new Container.Listener() {
          @Override
          public void beanAdded(Container parent, Object bean) {
            if (bean instanceof ServerConnector connector && connector.getAcceptQueueSize() == 0) {
              connector.setAcceptQueueSize(ServerConfiguration.BACKLOG);
            }
          }

          @Override
          public void beanRemoved(Container parent, Object bean) {}
        });
  }

  private static final class Pool extends QueuedThreadPool {
    @Override
    public void execute(Runnable job) {
      Executor requests = getVirtualThreadsExecutor();
      // Jetty gives its own threads a connection whose next request is there already.
      if (job instanceof Connection && requests != null) {
        requests.execute(job);
      } else {
        super.execute(job);
      }
    }
  }
}
