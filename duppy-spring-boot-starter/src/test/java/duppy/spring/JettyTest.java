package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.junit.jupiter.api.Test;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

class JettyTest extends ServerContract {
  @Override
  Service.Server server() {
    return Service.Server.JETTY;
  }

  @Override
  String threads() {
    return "ranked";
  }

  @Override
  Class<?> serverBeans() {
    return SecondConnector.class;
  }

  static class SecondConnector implements WebServerFactoryCustomizer<JettyServletWebServerFactory> {
    ServerConnector connector;

    @Override
    public void customize(JettyServletWebServerFactory factory) {
      factory.addServerCustomizers(server -> {
        connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        connector.setAcceptQueueSize(77);
        server.addConnector(connector);
      });
    }
  }

  @Test
  void aSecondConnectorGetsTheThreadsAndKeepsItsOwnBacklog() {
    ServerConnector second = service.context.getBean(SecondConnector.class).connector;
    assertThat(service.send(Service.request(second.getLocalPort(), "/thread")).join().body())
        .isEqualTo("ranked");
    Server server = second.getServer();
    assertThat(server.getConnectors())
        .extracting(each -> ((ServerConnector) each).getAcceptQueueSize())
        .containsExactly(4096, 77);
  }
}
