package duppy.servlet;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServlet;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.eclipse.jetty.ee11.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** A servlet container on loopback that speaks HTTP/1.1 and HTTP/2, with an error page. */
enum Container {
  TOMCAT {
    @Override
    Running start(Scheduler<Priority> ranked, Filter filter, HttpServlet servlet, Path folder)
        throws Exception {
      Tomcat tomcat = new Tomcat();
      tomcat.setBaseDir(folder.toString());
      tomcat.setPort(0);
      Connector connector = tomcat.getConnector();
      connector.setProperty("address", HOST);
      connector.addUpgradeProtocol(new Http2Protocol());
      if (ranked != null) {
        TomcatRecipe.useRankedThreads(connector, ranked);
      }
      Context context = tomcat.addContext("", null);
      TomcatRecipe.addFirst(context, filter);
      Tomcat.addServlet(context, "application", servlet).setAsyncSupported(true);
      context.addServletMapping("/", "application");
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

  JETTY {
    @Override
    Running start(Scheduler<Priority> ranked, Filter filter, HttpServlet servlet, Path folder)
        throws Exception {
      Server server = ranked != null ? JettyRecipe.onRankedThreads(ranked) : new Server();
      ServerConnector connector =
          new ServerConnector(
              server, new HttpConnectionFactory(), new HTTP2CServerConnectionFactory());
      connector.setHost(HOST);
      server.addConnector(connector);
      ServletContextHandler context = new ServletContextHandler();
      JettyRecipe.add(context, filter);
      context.addServlet(servlet, "/").setAsyncSupported(true);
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

  record Running(int port, AutoCloseable stop) {}

  /** Starts one on the threads of {@code ranked}, or on its own if that is null. */
  abstract Running start(
      Scheduler<Priority> ranked, Filter filter, HttpServlet servlet, Path folder) throws Exception;
}
