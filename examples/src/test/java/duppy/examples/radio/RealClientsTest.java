package duppy.examples.radio;

import static duppy.examples.radio.TestStation.LOGIN;
import static duppy.examples.radio.TestStation.PASSWORD;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealClientsTest {
  private static final String FFMPEG = "ffmpeg -v error -xerror ";
  private static final int BYTES_PER_SECOND = 44_100 * 4;

  @AutoClose private final TestStation radio;
  @AutoClose private final Clients clients;
  private final Path folder;
  private final String host;

  RealClientsTest(@TempDir Path folder) throws IOException {
    this.folder = folder;
    clients = new Clients(folder);
    radio = new TestStation();
    host = "127.0.0.1:" + radio.address.getPort();
  }

  @ParameterizedTest(name = "legacy SOURCE: {0}")
  @ValueSource(ints = {0, 1})
  void anMp3FromFfmpegDecodesWithoutErrorInEveryClient(int legacy) throws Exception {
    Process source =
        clients.start(
            FFMPEG
                + "-probesize 32 -f s16le -ar 44100 -ac 2 -i - -b:a 128k -f mp3 -legacy_icecast %d icecast://source:%s@%s/live"
                    .formatted(legacy, PASSWORD, host));
    List<Process> listeners = new ArrayList<>();
    try (OutputStream microphone = source.getOutputStream()) {
      microphone.write(noise(BYTES_PER_SECOND));
      microphone.flush();
      assertThat(radio.log.take()).isEqualTo("A source began /live");
      // ffmpeg leaves early, since it takes the end of any stream of unknown length for an error.
      listeners.add(
          clients.start(
              FFMPEG + "-probesize 4096 -i http://" + host + "/live -t 4 -f s16le ffmpeg.pcm"));
      listeners.add(clients.start("mpg123 -q -O mpg123.pcm http://" + host + "/live"));
      listeners.add(clients.start("curl -sSf -o curl.mp3 http://" + host + "/live"));
      radio.awaitListeners(3);
      microphone.write(noise(8 * BYTES_PER_SECOND));
    }

    succeeds(source);
    for (Process listener : listeners) {
      succeeds(listener);
    }
    succeeds(clients.start(FFMPEG + "-i curl.mp3 -f s16le curl.pcm"));
    assertThat(folder.resolve("ffmpeg.pcm")).hasSize(4 * BYTES_PER_SECOND);
    for (String decoded : List.of("mpg123.pcm", "curl.pcm")) {
      assertThat(Files.size(folder.resolve(decoded)) / (double) BYTES_PER_SECOND)
          .as(decoded)
          .isBetween(7.9, 9.2);
    }
    assertThat(radio.log.take()).isEqualTo("The source of /live finished.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"libvorbis", "libopus"})
  void ffmpegPlaysOnThroughANewTitleInOgg(String codec) throws Exception {
    succeeds(clients.start(FFMPEG + "-f lavfi -i anoisesrc=d=6 -c:a " + codec + " sent.ogg"));
    try (Socket source = radio.source("/live", "Content-Type: audio/ogg\r\n");
        Socket listener = radio.listener("/live")) {
      radio.ask("GET /admin/metadata?mode=updinfo&mount=/live&song=New HTTP/1.0\n" + LOGIN + "\n");
      Files.copy(folder.resolve("sent.ogg"), source.getOutputStream());
      source.shutdownOutput();
      Files.copy(listener.getInputStream(), folder.resolve("heard.ogg"));
    }

    // From a pipe, since in a file ffmpeg would seek about among the links.
    Process player = clients.start(FFMPEG + "-i - -f s16le heard.pcm");
    try (OutputStream input = player.getOutputStream()) {
      Files.copy(folder.resolve("heard.ogg"), input);
    }
    succeeds(player);
    assertThat(Files.readString(folder.resolve("heard.ogg"), ISO_8859_1)).contains("TITLE=New");
    assertThat(Files.size(folder.resolve("heard.pcm")) / 96_000.0).isBetween(5.9, 6.1);
  }

  @Test
  void ffmpegDecodesTheToneAsCdAudio() throws Exception {
    succeeds(
        clients.start(
            FFMPEG
                + "-max_probe_packets 1 -i http://"
                + host
                + "/tone.wav -t 0.5 -f s16le tone.pcm"));

    assertThat(folder.resolve("tone.pcm")).hasSize(BYTES_PER_SECOND / 2);
  }

  @Test
  void curlSendsAStreamInChunks() throws Exception {
    byte[] sound = noise(300_000);
    Process curl =
        clients.start("curl -sSf -T - -u source:" + PASSWORD + " http://" + host + "/live");
    radio.log.take();
    try (Socket listener = radio.listener("/live")) {
      try (OutputStream input = curl.getOutputStream()) {
        input.write(sound);
      }

      assertThat(listener.getInputStream().readAllBytes()).isEqualTo(sound);
      succeeds(curl);
    }
  }

  @Test
  void curlSendsAFileOnceItHasBeenAskedToLogIn() throws Exception {
    Files.write(folder.resolve("song.mp3"), noise(2_000_000));

    succeeds(
        clients.start(
            "curl -sSf -T song.mp3 --anyauth -u source:" + PASSWORD + " http://" + host + "/"));

    assertThat(radio.log)
        .containsExactly("A source began /song.mp3", "The source of /song.mp3 finished.");
  }

  private static void succeeds(Process client) throws Exception {
    assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
        .as("complaints")
        .isEmpty();
    assertThat(client.waitFor()).isZero();
  }

  private static byte[] noise(int length) {
    byte[] noise = new byte[length];
    new Random(length).nextBytes(noise);
    return noise;
  }
}
