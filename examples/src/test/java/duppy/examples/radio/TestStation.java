package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A station on a free loopback port, and a raw client for it. Closing it checks for failures. */
final class TestStation implements AutoCloseable {
  static final String PASSWORD = "open:sesame";
  static final String LOGIN = login("source:" + PASSWORD);

  final BlockingQueue<String> log = new LinkedBlockingQueue<>();
  final InetSocketAddress address;
  private final Scheduler<Priority> scheduler;
  private final Station station;

  TestStation() throws IOException {
    this(settings(0, Duration.ofMinutes(1), 100));
  }

  TestStation(Settings settings) throws IOException {
    this(Scheduler.standard().build(), settings);
  }

  TestStation(Scheduler<Priority> scheduler, Settings settings) throws IOException {
    this.scheduler = scheduler;
    station = new Station(scheduler, settings, log::add);
    InetAddress host = InetAddress.ofLiteral("127.0.0.1");
    address = new InetSocketAddress(host, station.listen(new InetSocketAddress(host, 0)));
    scheduler.start();
  }

  static Settings settings(int busyTasks, Duration patience, int limit) {
    return new Settings(PASSWORD, busyTasks, Duration.ofMillis(5), patience, limit, limit);
  }

  static String login(String credentials) {
    return "Authorization: Basic "
        + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8))
        + "\r\n";
  }

  Socket send(String request) throws IOException {
    Socket socket = new Socket(address.getAddress(), address.getPort());
    write(socket, request);
    return socket;
  }

  String ask(String request) throws IOException {
    try (Socket socket = send(request)) {
      return rest(socket);
    }
  }

  /** Returns once the mount exists. */
  Socket source(String path, String headers) throws IOException {
    return accepted(send("PUT " + path + " HTTP/1.1\r\n" + LOGIN + headers + "\r\n"));
  }

  /** Returns once the listener is sure to hear whatever is sent next. */
  Socket listener(String path) throws IOException {
    return accepted(send("GET " + path + " HTTP/1.1\r\n\r\n"));
  }

  private static Socket accepted(Socket socket) throws IOException {
    assertThat(head(socket)).startsWith("HTTP/1.1 200 OK\r\n");
    return socket;
  }

  JsonNode json() throws IOException {
    return new ObjectMapper().readTree(ask("GET /status HTTP/1.1\r\n\r\n").split("\r\n\r\n", 2)[1]);
  }

  Status status() {
    return station.status();
  }

  /** Nothing announces a listener's coming or going, so this looks until it sees. */
  void awaitListeners(int count) throws InterruptedException {
    while (status().listeners() != count) {
      Thread.sleep(10);
    }
  }

  static void write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  /** Sends {@code sound}, and checks that the listener hears just that. */
  static void relay(Socket source, Socket listener, byte[] sound) throws IOException {
    // In steps, so that the listener never falls far behind. Any page ends within the lead.
    int step = 100_000;
    source.getOutputStream().write(sound, 0, Math.min(step, sound.length));
    for (int at = 0; at < sound.length; at += step) {
      int end = Math.min(at + step, sound.length);
      source.getOutputStream().write(sound, end, Math.min(step, sound.length - end));
      byte[] heard = listener.getInputStream().readNBytes(end - at);
      assertThat(Arrays.mismatch(heard, 0, heard.length, sound, at, end))
          .as("the first wrong byte after %d", at)
          .isEqualTo(-1);
    }
  }

  static String head(Socket socket) throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    while (!head.toString(UTF_8).endsWith("\r\n\r\n")) {
      int next = socket.getInputStream().read();
      if (next < 0) {
        throw new EOFException(head.toString(UTF_8));
      }
      head.write(next);
    }
    return head.toString(UTF_8);
  }

  static String rest(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  @Override
  public void close() {
    scheduler.stop();
    assertThat(scheduler.snapshot().failures()).as("failed tasks").isZero();
  }
}
