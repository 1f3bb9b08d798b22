package duppy.io.nio.internal.tls;

import duppy.api.Event;
import duppy.io.nio.internal.scheduling.Scheduling;
import duppy.io.nio.internal.stream.ParkingTransport;
import duppy.io.nio.internal.tls.TlsTransport.Need;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Future;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/**
 * Puts TLS between a connection and its transport.
 *
 * <p>Every call to the engine runs in a step off the worker. Its delegated tasks are not all of the
 * slow work: {@code beginHandshake} makes a client's key shares, and {@code unwrap} signs with a
 * client's key when it meets the server's Finished message.
 */
public final class Handshake {
  private Handshake() {}

  /** Parks until the handshake is done. {@code alreadyRead} is the start of the peer's part. */
  public static void run(
      ParkingTransport parking, SSLEngine engine, byte[] alreadyRead, Duration timeout)
      throws IOException {
    Scheduling<?> scheduling = parking.scheduling();
    Duration deadline = scheduling.after(timeout);
    TlsTransport tls = new TlsTransport(engine, parking.transport(), alreadyRead);
    parking.replaceTransport(tls);
    while (true) {
      Need need = outcomeOf(scheduling.runStep(tls::handshake, deadline), timeout);
      if (need == Need.NOTHING) {
        return;
      }
      Event ready = need == Need.BYTES ? tls.readable() : tls.writable();
      if (scheduling.reached(deadline)
          || !parking.budget().await(ready, Event.deadline(deadline)).contains(ready)) {
        throw tooSlow(timeout);
      }
    }
  }

  private static Need outcomeOf(Future<Need> step, Duration timeout) throws IOException {
    if (step.state() == Future.State.SUCCESS) {
      return step.resultNow();
    }
    if (step.isCancelled()) {
      // The step may still hold the engine's lock, so the engine must not be called again.
      throw tooSlow(timeout);
    }
    switch (step.exceptionNow()) {
      case IOException failure -> throw failure;
      case RuntimeException misuse -> throw misuse;
      case Throwable other -> throw new SSLException("A step of the TLS handshake failed.", other);
    }
  }

  private static SocketTimeoutException tooSlow(Duration timeout) {
    return new SocketTimeoutException("The TLS handshake took longer than " + timeout + ".");
  }
}
