package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a client's text, and keeps it from acting on whatever shows it. */
final class Text {
  /** Joiners and direction marks are left alone: Persian, Hebrew and emoji need them. */
  private static final Pattern INVISIBLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\\x{200c}-\\x{200f}]]");

  private Text() {}

  /** Encoders send UTF-8, or else Latin-1, which is Icecast's default. */
  static String decode(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notUtf8) {
      return new String(bytes, ISO_8859_1);
    }
  }

  /** Spells out whatever could end a header, forge a log line or command a terminal. */
  static String escape(String text) {
    return INVISIBLE.matcher(text).replaceAll(found -> spell(found.group().codePointAt(0)));
  }

  private static String spell(int character) {
    return Matcher.quoteReplacement("\\u%04x".formatted(character));
  }
}
