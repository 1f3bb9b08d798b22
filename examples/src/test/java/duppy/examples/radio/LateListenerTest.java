package duppy.examples.radio;

import static duppy.examples.radio.Samples.join;
import static duppy.examples.radio.Samples.latin;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.examples.radio.Samples.Link;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LateListenerTest {
  private static final int ICECAST_BURST = 65_535;

  @AutoClose private final TestStation radio;
  private final Samples samples = new Samples(1);

  LateListenerTest() throws IOException {
    radio = new TestStation();
  }

  @ParameterizedTest
  @CsvSource({"mp3, audio/mpeg", "mp3, ''", "aac, Audio/AACP", "aac, audio/mpeg", "mp3, text/x"})
  void hearsABurstThatStartsAtAFrame(String codec, String type) throws IOException {
    List<byte[]> frames = codec.equals("mp3") ? samples.mp3(0, 600) : samples.adts(600);
    byte[] stream = join(samples.id3(5_000), join(frames));

    byte[] heard = heardAfter(type, stream, stream.length - 1_001);

    assertThat(heard.length).isBetween(ICECAST_BURST, 2 * ICECAST_BURST);
    assertThat(heard).isEqualTo(join(lastOf(frames, heard.length)));
  }

  @Test
  void whoseBurstIsShortGetsTheRestWithoutWaitingForABatch() throws IOException {
    Settings hourly = new Settings(TestStation.PASSWORD, 0, Duration.ofHours(1));
    try (TestStation slow = new TestStation(hourly);
        Socket source = slow.source("/live", "Content-Type: audio/flac\r\n");
        Socket early = slow.listener("/live")) {
      TestStation.relay(source, early, latin("f"));
      try (Socket late = slow.listener("/live")) {
        assertThat(late.getInputStream().read()).isEqualTo('f');
        TestStation.relay(source, late, samples.noise(20_000));
        TestStation.relay(source, late, samples.noise(20_000));
      }
    }
  }

  @Test
  void isSparedTheTagsBetweenFiles() throws IOException {
    byte[] first = join(samples.mp3(0, 20));
    byte[] second = join(samples.mp3(2, 20));
    byte[] oldTag = Arrays.copyOf(latin("TAG"), 128);
    byte[] stream = join(samples.id3(99), first, oldTag, samples.id3(30_000), second);

    assertThat(heardAfter("audio/mpeg", stream, stream.length - 9)).isEqualTo(join(first, second));
  }

  @Test
  void whoJoinsInsideAPictureWaitsForTheFirstFrame() throws IOException {
    byte[] frames = join(samples.mp3(0, 20));

    assertThat(heardAfter("audio/mpeg", join(samples.id3(700_000), frames), 400_000))
        .isEqualTo(frames);
  }

  @ParameterizedTest
  @CsvSource({
    "false, application/ogg, 10",
    "true, audio/ogg; codecs=opus, 10",
    "true, audio/mpeg, 10",
    "false, audio/ogg, 1500000"
  })
  void hearsTheHeaderPagesOfTheCurrentLinkAndThenWholePages(boolean opus, String type, int picture)
      throws IOException {
    Link link = samples.ogg(opus, 2, 150, "PICTURE=" + "x".repeat(picture));
    byte[] headers = join(link.headers());
    byte[] stream = join(samples.ogg(opus, 1, 9).bytes(), link.bytes());

    byte[] heard = heardAfter(type, stream, stream.length - link.audio().getLast().length);

    List<byte[]> pages = lastOf(link.audio(), heard.length - headers.length);
    assertThat(Arrays.mismatch(heard, join(headers, join(pages)))).isEqualTo(-1);
    assertThat(join(pages).length).isBetween(ICECAST_BURST, 2 * ICECAST_BURST);
  }

  @Test
  void whoJoinsAmongTheHeaderPagesGetsThemAll() throws IOException {
    Link link = samples.ogg(true, 1, 9, "PICTURE=" + "x".repeat(900_000));

    byte[] heard = heardAfter("audio/ogg", link.bytes(), join(link.headers().subList(0, 3)).length);

    assertThat(Arrays.mismatch(heard, link.bytes())).isEqualTo(-1);
  }

  @Test
  void whoJoinsBeforeANewLinkHasSoundHearsTheEndOfTheOldOne() throws IOException {
    Link next = samples.ogg(false, 2, 9);
    byte[] stream = join(samples.ogg(false, 1, 9).bytes(), next.bytes());

    assertThat(heardAfter("audio/ogg", stream, stream.length - join(next.audio()).length))
        .isEqualTo(stream);
  }

  @ParameterizedTest
  @ValueSource(strings = {"video/mp2t", ""})
  void hearsABurstOfAFormatThatIsNotParsed(String type) throws IOException {
    byte[] stream = samples.noise(400_000);

    byte[] heard = heardAfter(type, stream, 399_000);

    assertThat(heard.length).isBetween(ICECAST_BURST, 2 * ICECAST_BURST);
    assertThat(stream).endsWith(heard);
  }

  /** Returns all that a listener hears who joins once {@code sent} bytes have been relayed. */
  private byte[] heardAfter(String type, byte[] stream, int sent) throws IOException {
    try (Socket source = radio.source("/live", "Content-Type: " + type + "\r\n");
        Socket early = radio.listener("/live")) {
      TestStation.relay(source, early, Arrays.copyOf(stream, sent));
      try (Socket late = radio.listener("/live")) {
        source.getOutputStream().write(stream, sent, stream.length - sent);
        source.shutdownOutput();
        return late.getInputStream().readAllBytes();
      }
    }
  }

  /** Returns the fewest parts from the end that have {@code length} bytes between them. */
  private static List<byte[]> lastOf(List<byte[]> parts, int length) {
    return IntStream.rangeClosed(0, parts.size())
        .mapToObj(count -> parts.subList(parts.size() - count, parts.size()))
        .filter(last -> last.stream().mapToInt(part -> part.length).sum() >= length)
        .findFirst()
        .orElseThrow();
  }
}
