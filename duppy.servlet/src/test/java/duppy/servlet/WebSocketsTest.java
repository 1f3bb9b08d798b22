package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.apache.tomcat.websocket.server.WsSci;
import org.eclipse.jetty.ee11.websocket.server.JettyWebSocketServerContainer;
import org.eclipse.jetty.ee11.websocket.server.config.JettyWebSocketServletContainerInitializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a server runs without the filter has the rank that the recipe's threads begin with. */
public class WebSocketsTest {
  @TempDir static Path folder;

  @ParameterizedTest
  @EnumSource
  void messagesAreNotAheadOfUrgentRequestsAndHoldNoPlace(Container container) throws Exception {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    try (Site site = new Site(container, folder, Band.ranks(40, 49));
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
      Consumer<String> listener = message -> heard.add(site.application.at(message));
      site.first =
          container == Container.TOMCAT
              ? (_, context) -> addToTomcat(context, listener)
              : (_, context) -> addToJetty(context, listener);
      URI uri = URI.create("ws://" + Container.HOST + ":" + site.start().port() + "/socket");
      WebSocket socket =
          client
              .newWebSocketBuilder()
              .header("Rank", "10")
              .buildAsync(uri, new WebSocket.Listener() {})
              .join();

      for (int i = 0; i < 100; i++) {
        socket.sendText("message", true).join();
        assertThat(heard.take()).isEqualTo("message at direct(10)");
      }
      site.awaitInside(0);
      socket.abort();
    }
  }

  private static void addToTomcat(ServletContext context, Consumer<String> listener)
      throws ServletException {
    new WsSci().onStartup(null, context);
    var configurator =
        new ServerEndpointConfig.Configurator() {
          @Override
          public <T> T getEndpointInstance(Class<T> type) {
            return type.cast(new TomcatSocket(listener));
          }
        };
    try {
      ((ServerContainer) context.getAttribute(ServerContainer.class.getName()))
          .addEndpoint(
              ServerEndpointConfig.Builder.create(TomcatSocket.class, "/socket")
                  .configurator(configurator)
                  .build());
    } catch (DeploymentException e) {
      throw new ServletException(e);
    }
  }

  private static void addToJetty(ServletContext context, Consumer<String> listener) {
    new JettyWebSocketServletContainerInitializer().onStartup(null, context);
    JettyWebSocketServerContainer.getContainer(context)
        .addMapping("/socket", (_, _) -> new JettySocket(listener));
  }

  public static final class TomcatSocket extends Endpoint {
    private final Consumer<String> listener;

    TomcatSocket(Consumer<String> listener) {
      this.listener = listener;
    }

    @Override
    public void onOpen(Session session, EndpointConfig config) {
      session.addMessageHandler(String.class, listener::accept);
    }
  }

  public record JettySocket(Consumer<String> listener)
      implements org.eclipse.jetty.websocket.api.Session.Listener.AutoDemanding {
    @Override
    public void onWebSocketText(String message) {
      listener.accept(message);
    }
  }
}
