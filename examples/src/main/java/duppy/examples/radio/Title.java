package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;

/**
 * What is playing.
 *
 * @param text as the source gave it
 * @param block as it goes into a stream: a count of 16-byte units, then {@code StreamTitle='...';}
 */
record Title(String text, ByteBuffer block) {
  private static final int UNIT = 16;
  private static final int MAX_UNITS = 255;

  static Title of(String text) {
    // The format has no escapes. A space parts the pairs that would end or begin a field.
    String value = ("'" + Text.escape(text)).replace("';", "' ;").replace("='", "= '");
    ByteBuffer block = ByteBuffer.allocate(1 + MAX_UNITS * UNIT).position(1);
    byte[] ending = "';\0".getBytes(UTF_8);
    // An encoder stops between characters when it runs out of room.
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(
            CharBuffer.wrap("StreamTitle=" + value),
            block.limit(block.capacity() - ending.length),
            true);
    block.limit(block.capacity()).put(ending);
    int units = Math.ceilDiv(block.position() - 1, UNIT);
    return new Title(text, block.put(0, (byte) units).slice(0, 1 + units * UNIT));
  }

  static String join(String artist, String title) {
    return artist.isEmpty() || title.isEmpty() ? artist + title : artist + " - " + title;
  }
}
