package duppy.examples.radio;

import static duppy.examples.radio.TestStation.LOGIN;
import static duppy.examples.radio.TestStation.PASSWORD;
import static duppy.examples.radio.TestStation.head;
import static duppy.examples.radio.TestStation.rest;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import duppy.examples.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The radio in its own JVM, with its defaults, and with ffmpeg at both ends. */
class SilentCrowdTest {
  private static final int SILENT_SOCKETS = 5_000;
  private static final int PCM_BYTES_PER_SECOND = 48_000 * 4;

  /** In the order of their names, as in the status. Two are sent by PUT, and two by SOURCE. */
  private static final List<Stream> STREAMS =
      List.of(
          new Stream("aac", "-aac_coder fast -f adts -content_type audio/aac -legacy_icecast 1"),
          new Stream("mp3", "-f mp3"),
          new Stream("opus", "-c:a libopus -f ogg -content_type audio/ogg"),
          new Stream("vorbis", "-c:a libvorbis -f ogg -content_type audio/ogg -legacy_icecast 1"));

  private record Stream(String name, String options) {
    String title() {
      return "Song-in-" + name;
    }
  }

  private final Path folder;
  @AutoClose private final Clients clients;
  private final Process radio;
  private final BufferedReader output;
  private final URI address;
  private final List<Socket> crowd = new ArrayList<>();

  SilentCrowdTest(@TempDir Path folder) throws IOException {
    this.folder = folder;
    clients = new Clients(folder);
    radio = Jvm.start(Radio.class, "--port", "0", "--password", PASSWORD, "--seconds", "60");
    output = radio.inputReader(UTF_8);
    address = URI.create(awaitLine("Listen:").split(" +", 2)[1]);
  }

  @AfterEach
  void end() throws IOException {
    radio.destroyForcibly();
    for (Socket socket : crowd) {
      socket.close();
    }
  }

  @Test
  void lateListenersHearEachFormatAndItsTitleWhileSilentSocketsTimeOut() throws Exception {
    while (crowd.size() < SILENT_SOCKETS) {
      crowd.add(send(""));
    }
    for (Stream stream : STREAMS) {
      clients.start(
          ("ffmpeg -v error -re -f lavfi -i anoisesrc=d=60:r=48000 -ac 2 -b:a 128k"
                  + " -metadata title=%s %s icecast://source:%s@%s/%s")
              .formatted(
                  stream.title(), stream.options, PASSWORD, address.getAuthority(), stream.name));
      awaitLine("A source began /" + stream.name);
    }
    for (Stream stream : STREAMS) {
      if (!stream.options.contains("ogg")) {
        get("/admin/metadata?mode=updinfo&mount=/" + stream.name + "&song=" + stream.title());
      }
      awaitSound(stream);
    }

    listenToAll();
    for (Socket socket : crowd) {
      assertThat(rest(socket)).startsWith("HTTP/1.1 408 ");
    }
    listenToAll();

    assertThat(new ObjectMapper().readTree(get("/status")).findValuesAsText("title"))
        .filteredOn(title -> !title.isEmpty())
        .isEqualTo(STREAMS.stream().map(Stream::title).toList());
    radio.toHandle().destroy();
    assertThat(output.lines()).contains("Stopped.").noneMatch(line -> line.contains("Exception"));
  }

  /** Returns once the stream is well past its headers, so that whoever joins next is late. */
  private void awaitSound(Stream stream) throws IOException {
    try (Socket listener = send("GET /" + stream.name + " HTTP/1.0\r\n\r\n")) {
      listener.getInputStream().skipNBytes(20_000);
    }
  }

  private void listenToAll() throws Exception {
    List<Process> listeners = new ArrayList<>();
    for (Stream stream : STREAMS) {
      listeners.add(
          clients.start(
              "ffmpeg -v level+verbose -xerror -y -i http://%s/%s -t 2 -f s16le %s.pcm"
                  .formatted(address.getAuthority(), stream.name, stream.name)));
    }
    for (Stream stream : STREAMS) {
      Process listener = listeners.removeFirst();
      assertThat(new String(listener.getInputStream().readAllBytes(), UTF_8))
          .contains(stream.title())
          .doesNotContain("[error]");
      assertThat(listener.waitFor()).isZero();
      // A decoder may drop the first packet or two.
      assertThat(Files.size(folder.resolve(stream.name + ".pcm")))
          .isGreaterThan(PCM_BYTES_PER_SECOND * 19L / 10);
    }
  }

  private String get(String target) throws IOException {
    try (Socket socket = send("GET " + target + " HTTP/1.0\r\n" + LOGIN + "\r\n")) {
      assertThat(head(socket)).startsWith("HTTP/1.1 200 ");
      return rest(socket);
    }
  }

  private Socket send(String request) throws IOException {
    Socket socket = new Socket(address.getHost(), address.getPort());
    TestStation.write(socket, request);
    return socket;
  }

  private String awaitLine(String start) {
    return output.lines().filter(line -> line.startsWith(start)).findFirst().orElseThrow();
  }
}
