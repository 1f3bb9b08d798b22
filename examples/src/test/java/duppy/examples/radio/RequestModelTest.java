package duppy.examples.radio;

import static duppy.examples.radio.Samples.join;
import static duppy.examples.radio.Samples.latin;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterProperty;

/** Compares a request and its body, as they are read, with what they were written from. */
class RequestModelTest {
  private static final List<String> WORDS =
      List.of("a", "Dub", "été", "ア", "1:2", "x y", "%", "&=");

  private final Scheduler<Priority> scheduler = Scheduler.standard().build();

  private record Message(Request request, String body) {}

  private record Written(Message message, List<byte[]> parts) {}

  @AfterProperty
  void stop() {
    scheduler.close();
  }

  @Property(seed = "1")
  void aRequestReadsAsItWasWritten(@ForAll long seed) throws IOException {
    Written written = write(seed);

    assertThat(read(Pieces.random(join(written.parts), seed))).isEqualTo(written.message);
  }

  @Property(seed = "1")
  void aDamagedRequestIsReadOrRefusedWhereverItIsSplit(@ForAll long seed) {
    checkSplit(new Samples(seed).damage(join(write(seed).parts)), seed);
  }

  @Property(seed = "1")
  void anyBytesAreReadOrRefusedWhereverTheyAreSplit(@ForAll long seed) {
    Samples samples = new Samples(seed);
    byte[] target = samples.jumble("/", "?", "&", "=", "%", "%41", "mount=", "charset=", "[", ":");
    byte[] rest = samples.jumble("\r\n", "\n", ": ", "a:b\n", "Content-Length:", "9", " ");

    checkSplit(rest, seed);
    checkSplit(join(latin("GET /"), target, latin(" HTTP/1.1\r\n\r\n")), seed);
    checkSplit(join(latin("GET /?mode=updinfo&song="), target, latin(" HTTP/1.1\n\n")), seed);
    checkSplit(join(latin("PUT /a HTTP/1.1\r\n"), rest), seed);
    checkSplit(join(latin("PUT /a HTTP/1.1\nTransfer-Encoding: chunked\n\n9"), rest), seed);
  }

  private void checkSplit(byte[] bytes, long seed) {
    assertThat(outcome(Pieces.random(bytes, seed))).isEqualTo(outcome(Pieces.whole(bytes)));
  }

  /** Anything but an {@link IOException} would fail the client's computation, and so the test. */
  private String outcome(Pieces pieces) {
    try {
      Message message = read(pieces);
      Request request = message.request;
      return message
          + " "
          + Format.announcedBy(request)
          + request.isFrom("source", "secret")
          + (request.query().isEmpty() ? "" : TitleUpdate.parse(request.query()));
    } catch (IOException refused) {
      return refused.toString();
    }
  }

  private Message read(Pieces pieces) throws IOException {
    try (Connection client = Io.of(scheduler).connection(pieces)) {
      Request request = Request.read(client);
      Upload upload = new Upload(request, client);
      StringBuilder body = new StringBuilder();
      ByteBuffer piece = ByteBuffer.allocate(100);
      while (upload.read(piece.clear()) >= 0) {
        body.append(ISO_8859_1.decode(piece.flip()));
      }
      return new Message(request, body.toString());
    }
  }

  private static Written write(long seed) {
    Random random = new Random(seed);
    String end = pick(random, List.of("\r\n", "\n"));
    String method = pick(random, List.of("PUT", "SOURCE", "GET"));
    String version = pick(random, List.of("HTTP/1.1", "HTTP/1.0", "ICE/1.0"));
    String name = pick(random, WORDS);
    String query = pick(random, List.of("", "a=b?c", "mode=updinfo&mount=/a&song=%E9"));
    String target = "/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
    StringBuilder head = new StringBuilder(end.repeat(random.nextInt(2)));
    head.append(method + " " + target + (query.isEmpty() ? "" : "?") + query + " " + version + end);

    Map<String, String> headers = new HashMap<>();
    for (int i = random.nextInt(6); i > 0; i--) {
      headers.put("ice-" + i, pick(random, WORDS).repeat(random.nextInt(9) == 0 ? 1_500 : 1));
    }
    String body = new String(new Samples(seed).noise(1 + random.nextInt(600)), ISO_8859_1);
    String framed = body;
    switch (random.nextInt(3)) {
      case 0 -> {
        headers.put("transfer-encoding", "chunked");
        framed = inChunks(body, random);
      }
      case 1 -> {
        headers.put("content-length", "" + body.length());
        framed = body + "beyond";
      }
      default -> {}
    }
    headers.forEach((key, value) ->
        head.append(random.nextBoolean() ? key : key.toUpperCase(Locale.ROOT))
            .append(pick(random, List.of(":", ": ", ":\t ")) + value + end));
    return new Written(
        new Message(new Request(method, "/" + name, query, version, headers), body),
        List.of((head + end).getBytes(UTF_8), latin(framed)));
  }

  private static String inChunks(String body, Random random) {
    StringBuilder chunks = new StringBuilder();
    for (int at = 0; at < body.length(); ) {
      int size = Math.min(1 + random.nextInt(200), body.length() - at);
      chunks.append(Integer.toHexString(size)).append(pick(random, List.of("\r\n", ";a=b\r\n")));
      chunks.append(body, at, at + size).append("\r\n");
      at += size;
    }
    return chunks + "0\r\n\r\n";
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
