package duppy.benchmarks.radio;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.benchmarks.harness.CpuClock;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.sockets.Server;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/** A radio server in a process of its own, on loopback. */
final class Relay implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final String password = UUID.randomUUID().toString();
  private final Path folder = Files.createTempDirectory("duppy-bench");
  private final Path log = folder.resolve("log");
  private final RelayKind kind;
  private final InetSocketAddress address;
  private final Process process;

  Relay(RelayKind kind) throws IOException {
    this.kind = kind;
    folder.toFile().deleteOnExit();
    log.toFile().deleteOnExit();
    // Icecast cannot choose a port and tell it.
    try (ServerSocket free = new ServerSocket()) {
      free.bind(Server.anyLoopbackPort());
      address = (InetSocketAddress) free.getLocalSocketAddress();
    }
    process =
        kind.command(address.getPort(), password, folder)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  CpuClock cpu() {
    return new CpuClock(process.toHandle());
  }

  /** Begins a stream, and returns where to write it. */
  Socket source(String mount) throws IOException {
    Socket source = connect().socket();
    source.setTcpNoDelay(true);
    source.setSoTimeout((int) PATIENCE.toMillis());
    String credentials = Base64.getEncoder().encodeToString(("source:" + password).getBytes(UTF_8));
    String request =
        "PUT %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic %s\r\nContent-Type: audio/mpeg\r\nIce-Public: 0\r\n\r\n"
            .formatted(mount, credentials);
    source.getOutputStream().write(request.getBytes(US_ASCII));
    ResponseHead head = new ResponseHead();
    while (!head.isComplete()) {
      int next = source.getInputStream().read();
      Verify.that(next >= 0, "The server hung up on the source.");
      head.add((byte) next);
    }
    return source;
  }

  /**
   * Tries until the server has started and has room in its queue. Icecast's is only a few long, and
   * the system would wait a second before repeating a SYN that was dropped.
   */
  SocketChannel connect() throws IOException {
    long start = System.nanoTime();
    while (process.isAlive() && System.nanoTime() - start < PATIENCE.toNanos()) {
      SocketChannel channel = SocketChannel.open();
      try {
        channel.socket().connect(address, 2);
        // Closing with a reset leaves no port in TIME_WAIT for the next round.
        return channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      } catch (ConnectException | SocketTimeoutException notYet) {
        channel.close();
        LockSupport.parkNanos(1_000_000);
      }
    }
    throw new IOException("The server takes no connection. It printed:\n" + Files.readString(log));
  }

  @Override
  public void close() {
    kind.stop(process);
    Jvm.reap(process);
  }
}
