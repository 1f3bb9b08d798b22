package duppy.benchmarks.web;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** One request, by the JDK's blocking client, which takes the least from the server's cores. */
final class Get {
  private static final int PATIENCE_MILLIS = 20_000;

  static {
    // It would keep only five connections alive.
    System.setProperty("http.maxConnections", "1000");
  }

  private Get() {}

  /** Reads the whole reply. It returns true for a 200 and false for a 503, or else throws. */
  static boolean isServed(URI uri) throws IOException {
    var request = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    request.setConnectTimeout(PATIENCE_MILLIS);
    request.setReadTimeout(PATIENCE_MILLIS);
    request.setRequestProperty("Accept", "*/*");
    boolean refused = request.getResponseCode() == HttpURLConnection.HTTP_UNAVAILABLE;
    try (InputStream body = refused ? request.getErrorStream() : request.getInputStream()) {
      body.readAllBytes();
    }
    return !refused;
  }
}
