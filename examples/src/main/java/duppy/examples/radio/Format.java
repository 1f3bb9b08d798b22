package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * What a listener is told before the sound.
 *
 * @param type the media type
 * @param name the title that players show
 * @param preamble the bytes that a decoder needs first
 */
record Format(String type, String name, ByteBuffer preamble) {
  /** Takes a source's word for it, unless that could make a browser run the stream as a page. */
  static Format announcedBy(Request source) {
    String type = source.header("content-type", "audio/mpeg").toLowerCase(Locale.ROOT);
    boolean media = type.matches("((audio|video)/[\\w.-]+|application/ogg) *(;[\\w ;=.\"-]*)?");
    return new Format(
        media ? type : "application/octet-stream",
        source.header("ice-name", source.path()),
        ByteBuffer.allocate(0));
  }

  String head() {
    return Reply.head("200 OK", "Content-Type: " + type, "icy-name: " + name);
  }

  ByteBuffer greeting() {
    byte[] head = head().getBytes(UTF_8);
    return ByteBuffer.allocate(head.length + preamble.remaining())
        .put(head)
        .put(preamble.duplicate())
        .flip();
  }
}
