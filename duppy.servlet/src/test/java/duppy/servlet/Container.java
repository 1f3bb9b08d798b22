package duppy.servlet;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.servlet.recipes.JettyRecipe;
import duppy.servlet.recipes.TomcatRecipe;
import jakarta.servlet.ServletContainerInitializer;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.eclipse.jetty.ee11.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ProxyConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** A servlet container on loopback that speaks HTTP/1.1 and HTTP/2, with an error page. */
enum Container {
  TOMCAT {
    @Override
    Running start(
        Scheduler<Priority> s, Threads threads, ServletContainerInitializer setUp, Path folder)
        throws Exception {
      Tomcat tomcat = new Tomcat();
      tomcat.setBaseDir(folder.toString());
      tomcat.setPort(0);
      Connector connector = tomcat.getConnector();
      connector.setProperty("address", HOST);
      connector.addUpgradeProtocol(new Http2Protocol());
      switch (threads) {
        case RECIPE -> TomcatRecipe.useRankedThreads(connector, s);
        case RELEASED_RECIPE -> connector.getProtocolHandler().setExecutor(released(s));
        case PLATFORM -> {}
      }
      Context context = tomcat.addContext("", null);
      context.addServletContainerInitializer(setUp, null);
      ErrorPage page = new ErrorPage();
      page.setLocation(ERROR_PAGE);
      context.addErrorPage(page);
      tomcat.start();
      return new Running(
          connector.getLocalPort(),
          () -> {
            tomcat.stop();
            tomcat.destroy();
          });
    }
  },

  /** It also takes a PROXY header, where there is one. */
  JETTY {
    @Override
    Running start(
        Scheduler<Priority> s, Threads threads, ServletContainerInitializer setUp, Path folder)
        throws Exception {
      Server server = threads == Threads.RECIPE ? JettyRecipe.onRankedThreads(s) : new Server();
      if (threads == Threads.RELEASED_RECIPE) {
        ((QueuedThreadPool) server.getThreadPool()).setVirtualThreadsExecutor(released(s));
      }
      ServerConnector connector =
          new ServerConnector(
              server,
              /* executor= */ null,
              new JettyTimer(),
              /* bufferPool= */ null,
              /* acceptors= */ -1,
              /* selectors= */ -1,
              new ProxyConnectionFactory(),
              new HttpConnectionFactory(),
              new HTTP2CServerConnectionFactory());
      connector.setHost(HOST);
      server.addConnector(connector);
      ServletContextHandler context = new ServletContextHandler();
      context.setTempDirectory(folder.resolve("jetty").toFile());
      context.addServletContainerInitializer(setUp);
      ErrorPageErrorHandler pages = new ErrorPageErrorHandler();
      pages.addErrorPage(ErrorPageErrorHandler.GLOBAL_ERROR_PAGE, ERROR_PAGE);
      context.setErrorHandler(pages);
      server.setHandler(context);
      server.start();
      return new Running(connector.getLocalPort(), server::stop);
    }
  };

  static final String HOST = "127.0.0.1";
  static final String ERROR_PAGE = "/error";

  enum Threads {
    RECIPE,
    /** As the manual of 0.1.0 had it. */
    RELEASED_RECIPE,
    PLATFORM
  }

  record Running(int port, AutoCloseable stop) {}

  abstract Running start(
      Scheduler<Priority> s, Threads threads, ServletContainerInitializer setUp, Path folder)
      throws Exception;

  private static Executor released(Scheduler<Priority> s) {
    return Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(8)));
  }
}
