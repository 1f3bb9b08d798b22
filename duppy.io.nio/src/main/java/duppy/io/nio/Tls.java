package duppy.io.nio;

import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * Makes the engines that {@link Connection#startTls} takes, one for each connection. Adjust an
 * engine first for client certificates, protocol versions or ALPN. Any thread may call these
 * methods.
 */
public final class Tls {
  private Tls() {}

  /**
   * Returns an engine for the side that accepted the connection.
   *
   * @param context holds the server's key and certificate
   * @return a new engine in server mode
   */
  public static SSLEngine server(SSLContext context) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    return engine;
  }

  /**
   * Returns an engine for the side that connected. It refuses a certificate that is not for {@code
   * host}.
   *
   * @param context says whom to trust; {@link SSLContext#getDefault} trusts the JDK's authorities
   * @param host the name or address that the certificate must carry
   * @param port the server's port, by which sessions are found to resume
   * @return a new engine in client mode
   */
  public static SSLEngine client(SSLContext context, String host, int port) {
    SSLEngine engine = context.createSSLEngine(Objects.requireNonNull(host, "host").strip(), port);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    return engine;
  }
}
