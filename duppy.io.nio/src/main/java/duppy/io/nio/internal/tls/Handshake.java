package duppy.io.nio.internal.tls;

import duppy.api.Event;
import duppy.io.nio.internal.tls.TlsTransport.Need;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.stream.ParkingTransport;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Puts TLS between a parking and its transport. */
public final class Handshake {
  private Handshake() {}

  /** Parks until the handshake is done. {@code alreadyRead} is the start of the peer's part. */
  public static void run(ParkingTransport parking, SSLEngine engine, byte[] alreadyRead, Duration timeout)
      throws IOException {
    Scheduling<?> scheduling = parking.scheduling();
    Duration deadline = scheduling.after(timeout);
    TlsTransport tls = new TlsTransport(engine, parking.transport(), alreadyRead);
    parking.replaceTransport(tls);
    for (Need need; (need = tls.handshake()) != Need.NOTHING; ) {
      if (scheduling.reached(deadline)) {
        throw tooSlow(timeout);
      }
      if (need == Need.TASKS) {
        Future<?> tasks = scheduling.runStep(Executors.callable(tls::runTasks), deadline);
        if (tasks.isCancelled()) {
          // The engine's lock may still be held, so it must not be asked anything more.
          throw tooSlow(timeout);
        } else if (tasks.state() == Future.State.FAILED) {
          throw new SSLException("A step of the TLS handshake failed.", tasks.exceptionNow());
        }
      } else {
        Event ready = need == Need.BYTES ? tls.readable() : tls.writable();
        parking.budget().await(ready, Event.deadline(deadline));
      }
    }
  }

  private static SocketTimeoutException tooSlow(Duration timeout) {
    return new SocketTimeoutException("The TLS handshake took longer than " + timeout + ".");
  }
}
