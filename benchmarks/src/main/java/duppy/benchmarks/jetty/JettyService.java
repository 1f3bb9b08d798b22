package duppy.benchmarks.jetty;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.harness.Busy;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.VirtualThreads;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.QoSHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Jetty on virtual threads, with a handler that computes three times and waits in between. */
final class JettyService implements AutoCloseable {
  static final String URGENT_PATH = "/urgent";

  private static final int CARRIERS = 2;
  private static final long STEP_NANOS = 200_000;
  private static final Duration URGENT_WAIT = Duration.ofMillis(2);

  /** Enough to keep two cores busy while waits are 2 ms. */
  private static final int QOS_REQUESTS = 16;

  enum Kind {
    DUPPY,
    VIRTUAL_THREADS,
    QOS_HANDLER
  }

  final LongAdder bulkServed = new LongAdder();

  private final Duration bulkWait;
  private final @Nullable Scheduler<Priority> scheduler;
  private final ExecutorService requests;
  private final Server server;
  private final ServerConnector connector;

  JettyService(Kind kind, Duration bulkWait) {
    this.bulkWait = bulkWait;
    VirtualThreads.useCarriers(CARRIERS);
    scheduler = kind == Kind.DUPPY ? Schedulers.mounted(CARRIERS) : null;
    requests =
        Executors.newThreadPerTaskExecutor(
            scheduler != null
                ? scheduler.threadFactory(Priority.direct(8))
                : Thread.ofVirtual().factory());
    QueuedThreadPool pool = new QueuedThreadPool();
    pool.setVirtualThreadsExecutor(requests);
    server = new Server(pool);
    connector = new ServerConnector(server);
    connector.setHost(InetAddress.getLoopbackAddress().getHostAddress());
    connector.setAcceptQueueSize(1024);
    server.addConnector(connector);
    server.setHandler(kind == Kind.QOS_HANDLER ? withQos(new Work()) : new Work());
    LifeCycle.start(server);
  }

  int port() {
    return connector.getLocalPort();
  }

  private static Handler withQos(Handler work) {
    QoSHandler qos =
        new QoSHandler(work) {
          @Override
          protected int getPriority(Request request) {
            return isUrgent(request) ? 1 : 0;
          }
        };
    qos.setMaxRequestCount(QOS_REQUESTS);
    return qos;
  }

  private static boolean isUrgent(Request request) {
    return request.getHttpURI().getPath().equals(URGENT_PATH);
  }

  @Override
  public void close() {
    LifeCycle.stop(server);
    requests.close();
    if (scheduler != null) {
      scheduler.close();
    }
  }

  private final class Work extends Handler.Abstract {
    @Override
    public boolean handle(Request request, Response response, Callback callback)
        throws InterruptedException {
      boolean urgent = isUrgent(request);
      if (scheduler != null) {
        scheduler.reschedule(Priority.direct(urgent ? 10 : 40));
      }
      Busy.forNanos(STEP_NANOS);
      for (int i = 0; i < 2; i++) {
        Thread.sleep(urgent ? URGENT_WAIT : bulkWait);
        Busy.forNanos(STEP_NANOS);
      }
      if (!urgent) {
        bulkServed.increment();
      }
      callback.succeeded();
      return true;
    }
  }
}
