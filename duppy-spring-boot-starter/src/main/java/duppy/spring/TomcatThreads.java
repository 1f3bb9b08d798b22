package duppy.spring;

import java.util.Arrays;
import java.util.concurrent.Executor;
import org.apache.catalina.Container;
import org.apache.catalina.Engine;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.apache.coyote.UpgradeProtocol;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.env.Environment;

/** Gives each of Tomcat's connectors the request threads, and queues that do not undo the ranks. */
record TomcatThreads(RequestThreads threads, HandlerLimit limit, Environment environment)
    implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
  private static final int USUAL_BACKLOG = 100;

  @Override
  public void customize(TomcatServletWebServerFactory factory) {
    // By then the application has added its connectors, and has set what it wants on them.
    factory.addContextLifecycleListeners(event -> {
      if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)
          && event.getLifecycle() instanceof Container context
          && context.getParent().getParent() instanceof Engine engine) {
        Arrays.stream(engine.getService().findConnectors()).forEach(this::customize);
      }
    });
  }

  private void customize(Connector connector) {
    if (connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol
        && protocol.getAcceptCount() == USUAL_BACKLOG
        && !Binder.get(environment).bind("server.tomcat.accept-count", Integer.class).isBound()) {
      protocol.setAcceptCount(ServerConfiguration.BACKLOG);
    }
    Executor given = connector.getProtocolHandler().getExecutor();
    boolean isBootsVirtual =
        given instanceof VirtualThreadExecutor && Boolean.TRUE.equals(threads.wantsVirtual);
    if (!threads.areAllowed() || (given != null && !isBootsVirtual)) {
      threads.decline();
      limit.decline();
      return;
    }
    // Before the executor is set, after which it tells no number.
    if (!isBootsVirtual && connector.getProtocolHandler() instanceof AbstractProtocol<?> protocol) {
      limit.follow("server.tomcat.threads.max", protocol.getMaxThreads());
    }
    connector.getProtocolHandler().setExecutor(threads.use());
    for (UpgradeProtocol protocol : connector.findUpgradeProtocols()) {
      // By default 20 streams of a connection run, and the rest wait in order of arrival.
      if (protocol instanceof Http2Protocol http2
          && http2.getMaxConcurrentStreamExecution()
              == new Http2Protocol().getMaxConcurrentStreamExecution()) {
        http2.setMaxConcurrentStreamExecution(
            Math.clamp(http2.getMaxConcurrentStreams(), 1, Integer.MAX_VALUE));
      }
    }
  }
}
