package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.catalina.connector.Connector;
import org.junit.jupiter.api.Test;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;

class TomcatTest extends ServerContract {
  @Override
  Service.Server server() {
    return Service.Server.TOMCAT;
  }

  @Override
  String threads() {
    return "ranked";
  }

  @Override
  Class<?> serverBeans() {
    return SecondConnector.class;
  }

  static class SecondConnector
      implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    final Connector connector = new Connector();

    @Override
    public void customize(TomcatServletWebServerFactory factory) {
      connector.setPort(0);
      connector.setProperty("address", "127.0.0.1");
      factory.addAdditionalConnectors(connector);
    }
  }

  @Test
  void aSecondConnectorGetsTheThreadsAndTheBacklog() {
    Connector second = service.context.getBean(SecondConnector.class).connector;
    assertThat(service.send(Service.request(second.getLocalPort(), "/thread")).join().body())
        .isEqualTo(threads());
    assertThat(second.getProperty("acceptCount")).isEqualTo(4096);
  }
}
