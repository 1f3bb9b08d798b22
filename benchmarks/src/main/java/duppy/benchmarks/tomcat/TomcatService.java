package duppy.benchmarks.tomcat;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;
import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.servlet.PriorityFilter;
import duppy.servlet.Requests;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.GenericServlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;
import org.jspecify.annotations.Nullable;

/** Tomcat on loopback, with one route that answers at once. */
final class TomcatService implements AutoCloseable {
  enum Kind {
    /** Ranked threads and the filter, as the manual's recipe has them. */
    DUPPY,
    /** Tomcat's own executor of virtual threads, and no filter. */
    VIRTUAL_THREADS
  }

  private static final byte[] ANSWER = "ok\n".getBytes(US_ASCII);

  /** Held, since the JDK forgets the settings of a logger that nobody holds. */
  private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

  final LongAdder served = new LongAdder();

  private final Tomcat tomcat = new Tomcat();
  private final Path folder = Files.createTempDirectory("duppy-tomcat");
  private final @Nullable Scheduler<Priority> scheduler;

  TomcatService(Kind kind) throws IOException, LifecycleException {
    TOMCAT_LOG.setLevel(Level.SEVERE);
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    Connector connector = tomcat.getConnector();
    connector.setProperty("address", "127.0.0.1");
    connector.setProperty("acceptCount", "4096");
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "route", new Route(served));
    context.addServletMapping("/", "route");
    if (kind == Kind.DUPPY) {
      scheduler = rank(connector, context);
    } else {
      scheduler = null;
      connector.setProperty("useVirtualThreads", "true");
    }
    tomcat.start();
  }

  private static Scheduler<Priority> rank(Connector connector, Context context) {
    Band bulk = Band.ranks(40, 49).maxPending(300).maxWait(Duration.ofSeconds(10)).minShare(0.05);
    Scheduler<Priority> s = Scheduler.standard().band(bulk).build();
    s.start();
    ThreadFactory threads = s.threadFactory(Priority.direct(10));
    connector.getProtocolHandler().setExecutor(task -> threads.newThread(task).start());
    Filter priorities =
        new PriorityFilter<>(
            s, request -> Priority.direct(Requests.isUnder(request, "/report") ? 40 : 10));
    context.addServletContainerInitializer((_, servlets) -> add(servlets, priorities), null);
    return s;
  }

  private static void add(ServletContext context, Filter priorities) {
    FilterRegistration.Dynamic filter = context.addFilter("priorities", priorities);
    filter.setAsyncSupported(true);
    filter.addMappingForUrlPatterns(EnumSet.of(REQUEST, ASYNC, ERROR), true, "/*");
  }

  int port() {
    return tomcat.getConnector().getLocalPort();
  }

  @Override
  public void close() throws IOException {
    try (scheduler) {
      tomcat.stop();
      tomcat.destroy();
    } catch (LifecycleException failure) {
      throw new IOException("Tomcat did not stop.", failure);
    } finally {
      ExpandWar.delete(folder.toFile());
    }
  }

  @SuppressWarnings("serial")
  private static final class Route extends GenericServlet {
    private final LongAdder served;

    Route(LongAdder served) {
      this.served = served;
    }

    @Override
    public void service(ServletRequest request, ServletResponse response) throws IOException {
      served.increment();
      response.setContentType("text/plain");
      response.getOutputStream().write(ANSWER);
    }
  }
}
