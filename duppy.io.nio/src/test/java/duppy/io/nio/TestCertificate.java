package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for localhost, made afresh for each run of the tests. */
final class TestCertificate {
  private static final String PASSWORD = "not-a-secret";
  private static final KeyStore STORE = generate();

  private TestCertificate() {}

  private static KeyStore generate() {
    try {
      Path file = Files.createTempDirectory("duppy-tls").resolve("localhost.p12");
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
      command.add("-J-XX:TieredStopAtLevel=1");
      command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", "key", "-validity", "2"));
      command.addAll(List.of("-dname", "CN=localhost", "-ext", "SAN=dns:localhost"));
      command.addAll(List.of("-storepass", PASSWORD, "-keystore", file.toString()));
      Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
      assertThat(keytool.waitFor()).as(output).isZero();
      KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
      Files.delete(file);
      Files.delete(file.getParent());
      return store;
    } catch (IOException | GeneralSecurityException | InterruptedException failure) {
      throw new AssertionError(failure);
    }
  }

  /** Returns a context that both presents and trusts the certificate. */
  static SSLContext context() {
    return context(null);
  }

  /** Returns such a context that draws on {@code random}. */
  static SSLContext context(SecureRandom random) {
    try {
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(STORE, PASSWORD.toCharArray());
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trustManagers(), random);
      return context;
    } catch (GeneralSecurityException failure) {
      throw new AssertionError(failure);
    }
  }

  static TrustManager[] trustManagers() throws GeneralSecurityException {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(STORE);
    return trust.getTrustManagers();
  }

  /** Returns the certificate and its key as OpenSSL reads them. */
  static String pem() throws GeneralSecurityException {
    return pem("CERTIFICATE", STORE.getCertificate("key").getEncoded())
        + pem("PRIVATE KEY", STORE.getKey("key", PASSWORD.toCharArray()).getEncoded());
  }

  private static String pem(String label, byte[] encoded) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(encoded);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }
}
