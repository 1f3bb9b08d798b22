package duppy.benchmarks.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;

/** One request, by the JDK's blocking client, which takes the least from the server's cores. */
final class Get {
  /** For a client that does not give up. It only bounds a shop that hangs. */
  static final Duration LONG_PATIENCE = Duration.ofMinutes(1);

  private static final int TOO_MANY_REQUESTS = 429;

  static {
    // It would keep only five connections alive.
    System.setProperty("http.maxConnections", "1000");
  }

  private Get() {}

  /**
   * Reads the whole reply. It returns false if the request was refused, or if the shop was silent
   * for {@code patience}, and then it hangs up. Any other failure is thrown.
   */
  static boolean isServed(URI uri, Duration patience) throws IOException {
    HttpURLConnection request = open(uri, patience);
    try {
      int status = request.getResponseCode();
      boolean refused = status == HttpURLConnection.HTTP_UNAVAILABLE || status == TOO_MANY_REQUESTS;
      try (InputStream body = refused ? request.getErrorStream() : request.getInputStream()) {
        if (body != null) {
          body.transferTo(OutputStream.nullOutputStream());
        }
      }
      return !refused;
    } catch (SocketTimeoutException _) {
      request.disconnect();
      return false;
    }
  }

  static String text(URI uri) throws IOException {
    try (InputStream body = open(uri, LONG_PATIENCE).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  private static HttpURLConnection open(URI uri, Duration patience) throws IOException {
    var request = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    request.setConnectTimeout((int) patience.toMillis());
    request.setReadTimeout((int) patience.toMillis());
    request.setRequestProperty("Accept", "*/*");
    return request;
  }
}
