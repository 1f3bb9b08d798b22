package duppy.examples.radio;

import static duppy.examples.radio.Samples.join;
import static duppy.examples.radio.Samples.latin;
import static duppy.examples.radio.TestStation.rest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import duppy.examples.radio.Samples.Link;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MalformedStreamTest {
  @AutoClose private final TestStation radio;

  MalformedStreamTest() throws IOException {
    radio = new TestStation();
  }

  static List<Arguments> malformed() {
    Samples samples = new Samples(1);
    Link link = samples.ogg(false, 1, 5);
    byte[] frames = join(samples.mp3(0, 9));
    return List.of(
        arguments("audio/mpeg", "no MP3 or AAC frame in 128 KiB", samples.noise(140_000)),
        arguments("audio/aac", "no MP3 or AAC frame in 128 KiB", new byte[140_000]),
        arguments("audio/mpeg", "frame in 2048 KiB", join(frames, new byte[2_200_000])),
        arguments("audio/ogg", "does not begin with an Ogg page", frames),
        arguments("audio/ogg", "before its header pages", join(link.audio())),
        arguments("audio/ogg", "damaged", join(link.bytes(), samples.noise(140_000))),
        arguments("audio/ogg", "damaged", latin("OggS\0ÿÿÿÿÿ".repeat(14_000))));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("malformed")
  void endsItsSourceWithTheCauseAndHarmsNoOtherMount(String type, String cause, byte[] stream)
      throws IOException {
    try (Socket good = radio.source("/good", "");
        Socket listener = radio.listener("/good");
        Socket bad = radio.source("/bad", "Content-Type: " + type + "\r\n")) {
      bad.getOutputStream().write(stream);

      assertThat(rest(bad)).contains(cause);
      assertThat(radio.log).last().asString().contains("/bad", cause);
      TestStation.relay(good, listener, latin("still here"));
      radio.source("/bad", "").close();
    }
  }

  /** Unless it is told otherwise, ffmpeg calls whatever it sends audio/mpeg. */
  @ParameterizedTest
  @CsvSource({
    "audio/flac, x",
    "application/octet-stream, x",
    "audio/mpeg, fLaC",
    "audio/mpeg, RIFF",
    "audio/mpeg, 1234ftyp",
    "audio/mpeg, 'ÿû\2'"
  })
  void aFormatThatIsNotParsedIsRelayedAsItIs(String type, String signature) throws IOException {
    byte[] stream = join(latin(signature), new Samples(1).noise(300_000));
    try (Socket source = radio.source("/live", "Content-Type: " + type + "\r\n");
        Socket listener = radio.listener("/live")) {
      TestStation.relay(source, listener, stream);
      source.shutdownOutput();

      assertThat(rest(listener)).isEmpty();
      assertThat(radio.log).last().asString().contains("finished");
    }
  }
}
