package duppy.io.nio.internal.flow;

import duppy.api.Event;
import duppy.io.nio.internal.transport.TlsTransport;
import duppy.io.nio.internal.transport.TlsTransport.Need;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import javax.net.ssl.SSLEngine;

/** Puts TLS between a link and its transport. */
public final class Handshake {
  private Handshake() {}

  /** Parks until the handshake is done. {@code alreadyRead} is the start of the peer's part. */
  public static void run(Link link, SSLEngine engine, byte[] alreadyRead, Duration timeout)
      throws IOException {
    Scheduling<?> scheduling = link.scheduling();
    Duration deadline = scheduling.after(timeout);
    TlsTransport tls = new TlsTransport(engine, link.transport(), alreadyRead);
    link.replaceTransport(tls);
    for (Need need; (need = tls.handshake()) != Need.NOTHING; ) {
      if (scheduling.reached(deadline)) {
        throw new SocketTimeoutException("The TLS handshake took longer than " + timeout + ".");
      }
      if (need == Need.TASKS) {
        scheduling.callSlowly(tls::runTasks);
      } else {
        Event ready = need == Need.BYTES ? tls.readable() : tls.writable();
        link.pacer().await(ready, Event.deadline(deadline));
      }
    }
  }
}
