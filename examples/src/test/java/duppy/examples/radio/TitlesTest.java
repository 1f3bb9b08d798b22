package duppy.examples.radio;

import static duppy.examples.radio.TestStation.LOGIN;
import static duppy.examples.radio.TestStation.PASSWORD;
import static duppy.examples.radio.TestStation.head;
import static duppy.examples.radio.TestStation.login;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URLEncoder;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TitlesTest {
  private static final String UPDATE = "mode=updinfo&mount=/live&";
  private static final int INTERVAL = 16_000;

  @AutoClose private final TestStation radio;
  @AutoClose private final Socket source;
  @AutoClose private final Socket listener;
  private final Samples samples = new Samples(1);

  TitlesTest() throws IOException {
    radio = new TestStation();
    source = radio.source("/live", "");
    listener = radio.send("GET /live HTTP/1.0\r\nicy-metadata:1\r\n\r\n");
    assertThat(head(listener)).contains("icy-metaint: 16000\r\n");
  }

  @Test
  void aTitleIsSentOnceAndOnlyToThoseWhoAsk() throws IOException {
    try (Socket plain = radio.listener("/live")) {
      assertThat(nextBlock()).isEqualTo("StreamTitle='';");
      assertThat(update(UPDATE + "song=One", LOGIN))
          .startsWith("HTTP/1.1 200 OK")
          .contains("text/xml", "<return>1</return>");
      assertThat(nextBlock()).isEqualTo("StreamTitle='One';");
      assertThat(nextBlock()).isEmpty();
      source.shutdownOutput();
      assertThat(plain.getInputStream().readAllBytes()).hasSize(3 * INTERVAL);
    }
  }

  @Test
  void aLateListenerFindsTheTitleInItsBurst() throws IOException {
    update(UPDATE + "song=One", login("admin:" + PASSWORD));
    nextBlock();
    try (Socket late = radio.send("GET /live HTTP/1.1\r\nIcy-MetaData: 1\r\n\r\n")) {
      head(late);
      late.getInputStream().skipNBytes(INTERVAL);
      assertThat(block(late.getInputStream())).isEqualTo("StreamTitle='One';");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "song=A+-+B%20%26%2B, A - B &+",
    "artist=A&title=T, A - T",
    "title=T&artist=, T",
    "song=S&artist=A&title=T, S",
    "song=&artist=A&title=T, A - T",
    "song=, ''",
    "Song=a=b&&url, a=b",
    "song=caf%C3%A9, café",
    "song=café, café",
    "song=caf%E9, café",
    "song=%C3%A9&charset=latin1, Ã©",
    "charset=Shift_JIS&song=%83A, ア",
    "song=%F0%9F%91%A9%E2%80%8D%F0%9F%8E%A4&charset=utf8, 👩\u200d🎤"
  })
  void everySpellingOfATitleArrives(String query, String title) throws IOException {
    update(UPDATE + "song=Before", LOGIN);
    update(UPDATE + query, LOGIN);

    assertThat(nextBlock()).isEqualTo("StreamTitle='" + title + "';");
    assertThat(radio.json().at("/mounts/0/title").asText()).isEqualTo(title);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "It's <b>&amp;, It's <b>&amp;",
        "a';StreamUrl='b, a' ;StreamUrl= 'b",
        ";a, \" ;a\"",
        "\"a\r\n\033b\", a\\u000d\\u000a\\u001bb"
      })
  void aTitleStaysText(String title, String sent) throws IOException {
    update(UPDATE + "song=" + URLEncoder.encode(title, UTF_8), LOGIN);

    assertThat(nextBlock()).isEqualTo("StreamTitle='" + sent + "';");
    assertThat(radio.json().at("/mounts/0/title").asText()).isEqualTo(title);
  }

  @Test
  void aTitleThatOverfillsABlockIsCutBetweenCharacters() throws IOException {
    update(UPDATE + "song=" + "%E2%82%AC".repeat(2_000), LOGIN);

    assertThat(nextBlock()).isEqualTo("StreamTitle='" + "€".repeat(1_354) + "';");
  }

  @ParameterizedTest
  @CsvSource({
    "mount=/live&song=x, mode=updinfo",
    "mode=updinfo&song=x, mount=",
    "mode=updinfo&mount=/other&song=x, /other",
    "mode=updinfo&mount=/live, song=",
    "mode=updinfo&mount=/live&song=100%, %25",
    "mode=updinfo&mount=/live&song=x&charset=runes, runes"
  })
  void aBadUpdateIsRefusedWithItsCause(String query, String cause) throws IOException {
    assertThat(update(query, LOGIN)).startsWith("HTTP/1.1 400 ").contains(cause);
    assertThat(nextBlock()).isEqualTo("StreamTitle='';");
  }

  @Test
  void onlyAGetWithThePasswordSetsATitle() throws IOException {
    assertThat(update(UPDATE + "song=x", "")).startsWith("HTTP/1.1 401 ").contains("Basic realm");
    assertThat(update(UPDATE + "song=x", login("admin:wrong"))).startsWith("HTTP/1.1 401 ");
    assertThat(radio.ask("HEAD /admin/metadata?" + UPDATE + "song=x HTTP/1.0\r\n" + LOGIN + "\r\n"))
        .startsWith("HTTP/1.1 200 ");
    assertThat(nextBlock()).isEqualTo("StreamTitle='';");
  }

  @Test
  void anOggMountTakesItsTitleFromEachLinkAndHasNoBlocks() throws IOException {
    try (Socket ogg = radio.source("/a.ogg", "Content-Type: application/ogg\r\n");
        Socket ear = radio.send("GET /a.ogg HTTP/1.1\r\nIcy-MetaData: 1\r\n\r\n")) {
      assertThat(head(ear)).doesNotContain("icy-metaint");
      TestStation.relay(ogg, ear, samples.ogg(false, 1, 20, "title=Été", "ARTIST=A").bytes());
      assertThat(radio.json().at("/mounts/0/title").asText()).isEqualTo("A - Été");
      TestStation.relay(ogg, ear, samples.ogg(true, 2, 20, "TITLE=Two").bytes());
      assertThat(radio.json().at("/mounts/0/title").asText()).isEqualTo("Two");
    }
  }

  private String update(String query, String login) throws IOException {
    return radio.ask("GET /admin/metadata?" + query + " HTTP/1.0\r\n" + login + "\r\n");
  }

  /** Relays one interval of sound, and returns the text of the block that follows it. */
  private String nextBlock() throws IOException {
    TestStation.relay(source, listener, samples.noise(INTERVAL));
    return block(listener.getInputStream());
  }

  private static String block(InputStream stream) throws IOException {
    byte[] block = stream.readNBytes(16 * stream.read());
    int length = block.length;
    while (length > 0 && block[length - 1] == 0) {
      length--;
    }
    return new String(Arrays.copyOf(block, length), UTF_8);
  }
}
