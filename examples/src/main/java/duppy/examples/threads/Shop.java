package duppy.examples.threads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.Executors;

/** An ordinary blocking server, in which a checkout goes ahead of every report. */
public final class Shop {
  private Shop() {}

  /** Serves two requests of its own, and prints the answers. */
  public static void main(String[] args) throws IOException {
    try (Scheduler<Priority> s = Scheduler.standard().build()) {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      serve(s, server);
      s.start();
      server.start();
      try {
        IO.println(get(server, "/checkout"));
        IO.println(get(server, "/report"));
      } finally {
        server.stop(0);
      }
    }
  }

  static void serve(Scheduler<Priority> s, HttpServer server) {
    server.setExecutor(Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(10))));
    server.createContext(
        "/",
        exchange -> {
          if (exchange.getRequestURI().getPath().equals("/report")) {
            s.reschedule(Priority.direct(40));
          }
          reply(exchange, "served at " + s.currentPriority().orElseThrow());
        });
  }

  private static void reply(HttpExchange exchange, String text) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(text.getBytes(UTF_8));
    }
  }

  private static String get(HttpServer server, String path) throws IOException {
    InetSocketAddress address = server.getAddress();
    try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
      socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
      String response = new String(socket.getInputStream().readAllBytes(), UTF_8);
      return path + " " + response.lines().toList().getLast();
    }
  }
}
