package duppy.examples.radio;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps a client's text from acting on whatever shows it. */
final class Text {
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** Spells out whatever could end a header, forge a log line or command a terminal. */
  static String escape(String text) {
    return INVISIBLE.matcher(text).replaceAll(found -> spell(found.group().codePointAt(0)));
  }

  private static String spell(int character) {
    return Matcher.quoteReplacement("\\u%04x".formatted(character));
  }
}
