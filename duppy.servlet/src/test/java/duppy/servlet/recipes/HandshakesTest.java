package duppy.servlet.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;
import org.apache.tomcat.util.net.SSLUtil;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The costly step of a TLS handshake, its signature, has the rank of urgent requests. */
class HandshakesTest {
  private static final String HOST = "127.0.0.1";
  private static final String ALIAS = "server";
  private static final String PASSWORD = "for-this-test";

  @TempDir static Path folder;
  private static KeyStore store;
  private static KeyStore.PrivateKeyEntry entry;

  private final Scheduler<Priority> s = Scheduler.standard().build();
  private final Set<Optional<Priority>> signedAt = ConcurrentHashMap.newKeySet();
  private final Keys keys = new Keys();
  private X509TrustManager trust;
  private SSLContext tls;

  @BeforeAll
  static void makeCertificate() throws Exception {
    Path file = folder.resolve("keys.p12");
    ProcessBuilder keytool =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=localhost",
            "-alias",
            ALIAS,
            "-storepass",
            PASSWORD,
            "-keystore",
            file.toString());
    assertThat(keytool.start().waitFor()).isZero();
    store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    entry =
        (KeyStore.PrivateKeyEntry)
            store.getEntry(ALIAS, new KeyStore.PasswordProtection(PASSWORD.toCharArray()));
  }

  @BeforeEach
  void start() throws Exception {
    s.start();
    var trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trusted.init(store);
    trust = (X509TrustManager) trusted.getTrustManagers()[0];
    tls = SSLContext.getInstance("TLS");
    tls.init(new KeyManager[] {keys}, trusted.getTrustManagers(), null);
  }

  @AfterEach
  void stop() {
    s.close();
  }

  @Test
  void onTomcat() throws Exception {
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    Connector connector = tomcat.getConnector();
    connector.setProperty("address", HOST);
    connector.setProperty("SSLEnabled", "true");
    var host = new SSLHostConfig();
    var certificate = new SSLHostConfigCertificate(host, SSLHostConfigCertificate.Type.UNDEFINED);
    certificate.setCertificateKeyAlias(ALIAS);
    certificate.setSslContext(SSLUtil.createSSLContext(tls, keys, trust));
    host.addCertificate(certificate);
    connector.addSslHostConfig(host);
    TomcatRecipe.useRankedThreads(connector, s);
    tomcat.start();
    try {
      assertHandshakesAreRanked(connector.getLocalPort());
    } finally {
      tomcat.stop();
      tomcat.destroy();
    }
  }

  @Test
  void onJetty() throws Exception {
    Server server = JettyRecipe.onRankedThreads(s);
    var factory = new SslContextFactory.Server();
    factory.setSslContext(tls);
    ServerConnector connector = new ServerConnector(server, factory);
    connector.setHost(HOST);
    server.addConnector(connector);
    server.setHandler(new ServletContextHandler());
    server.start();
    try {
      assertHandshakesAreRanked(connector.getLocalPort());
    } finally {
      server.stop();
    }
  }

  private void assertHandshakesAreRanked(int port) throws Exception {
    for (int i = 0; i < 10; i++) {
      try (var socket = (SSLSocket) tls.getSocketFactory().createSocket(HOST, port)) {
        socket.startHandshake();
        socket.getSession().invalidate();
      }
    }
    assertThat(signedAt).containsExactly(Optional.of(Priority.direct(10)));
  }

  /** The one key, which notes the priority of each handshake that chooses it. */
  private final class Keys extends X509ExtendedKeyManager {
    @Override
    public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
      signedAt.add(s.currentPriority());
      return chooseServerAlias(type, issuers, null);
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return type.equals("EC") ? ALIAS : null;
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return new String[] {ALIAS};
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return null;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return new X509Certificate[] {(X509Certificate) entry.getCertificate()};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return entry.getPrivateKey();
    }
  }
}
