package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.io.nio.internal.marker.Automaton;
import duppy.io.nio.internal.marker.CompiledMarker;
import duppy.io.nio.internal.marker.Delimiter;

/**
 * Where {@link Connection#readUntil} stops. A marker is immutable: make it once and share it.
 * Finding one takes time in proportion to the bytes read, whatever those bytes are.
 */
public final class Marker {
  final CompiledMarker compiled;
  final boolean inclusive;

  private Marker(CompiledMarker compiled, boolean inclusive) {
    this.compiled = compiled;
    this.inclusive = inclusive;
  }

  /**
   * Returns a marker for a fixed text.
   *
   * @param delimiter not empty; it is looked for as UTF-8
   * @return the marker
   */
  public static Marker of(String delimiter) {
    return of(delimiter.getBytes(UTF_8));
  }

  /**
   * Returns a marker for fixed bytes.
   *
   * @param delimiter not empty; it is copied
   * @return the marker
   */
  public static Marker of(byte[] delimiter) {
    return new Marker(new Delimiter(delimiter), false);
  }

  /**
   * Returns a marker for a regular expression. <b>The match that ends first wins</b>, and of those
   * the longest. So a read never waits to see whether the pattern could match more: {@code \n+}
   * takes one newline and leaves the next, while {@code \r?\n} takes both bytes of a CRLF.
   *
   * <p>The syntax is this part of {@link java.util.regex.Pattern}'s: literals, {@code .}, classes,
   * {@code \t \n \r \f \a \e \xhh \d \D \s \S \w \W \p \P}, groups, {@code |}, {@code ? * +},
   * counted repeats, and {@code (?i)} or {@code (?s)} at the start. A class or a dot matches one
   * byte; a literal beyond ASCII matches its UTF-8 bytes.
   *
   * @param regex up to 1,000 characters, and up to 2,000 parts with its repeats written out
   * @return the marker
   * @throws IllegalArgumentException if it is malformed or too large, matches no bytes at all, or
   *     has an anchor, a look-around, a back-reference or a possessive repeat
   */
  public static Marker pattern(String regex) {
    return new Marker(Automaton.compile(regex), false);
  }

  /**
   * Returns a marker like this one, whose own bytes are returned as the end of what is read.
   *
   * @return the marker
   */
  public Marker inclusive() {
    return new Marker(compiled, true);
  }
}
