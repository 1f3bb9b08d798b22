package duppy.io.nio.internal.marker;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.io.nio.internal.marker.Regex.Either;
import duppy.io.nio.internal.marker.Regex.OneOf;
import duppy.io.nio.internal.marker.Regex.Repeat;
import duppy.io.nio.internal.marker.Regex.Sequence;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;

/**
 * Parses the structure of a pattern. The JDK checks the syntax first, and says which bytes each
 * class or escape stands for, so both mean here what they mean there.
 */
final class RegexParser {
  private static final int MAX_LENGTH = 1_000;
  private static final Pattern FLAGS = Pattern.compile("\\(\\?[is]+\\)");
  private static final Pattern COUNT = Pattern.compile("\\{(\\d+)(,(\\d+)?)?}");
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\([tnrfaedDsSwW]|x\\p{XDigit}{2}|[pP]\\{\\w+}|[\\p{ASCII}&&\\P{Alnum}])");

  /** Each byte as the character that the JDK's matcher is asked about. */
  private static final List<String> BYTES =
      IntStream.range(0, 256).mapToObj(Character::toString).toList();

  /** Asking the JDK about 256 bytes is the slow part of parsing, so it is done once for an atom. */
  private final Map<String, Regex> atoms = new HashMap<>();

  private final String source;
  private final String flags;
  private int position;

  private RegexParser(String source) {
    this.source = source;
    Matcher leading = FLAGS.matcher(source);
    flags = leading.lookingAt() ? leading.group() : "";
    position = flags.length();
  }

  static Regex parse(String source) {
    if (source.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "A marker's pattern may have "
              + MAX_LENGTH
              + " characters, not "
              + source.length()
              + ".");
    }
    return new RegexParser(Pattern.compile(source).pattern()).alternatives();
  }

  private Regex alternatives() {
    List<Regex> parts = new ArrayList<>();
    while (position < source.length() && "|)".indexOf(source.charAt(position)) < 0) {
      parts.add(repeated(atom()));
    }
    Regex sequence = parts.size() == 1 ? parts.getFirst() : new Sequence(parts);
    return skip("|") ? new Either(sequence, alternatives()) : sequence;
  }

  private Regex repeated(Regex body) {
    Matcher count = here(COUNT);
    Regex repeat;
    if (skip("?")) {
      repeat = new Repeat(body, 0, 1);
    } else if (skip("*")) {
      repeat = new Repeat(body, 0, Repeat.UNBOUNDED);
    } else if (skip("+")) {
      repeat = new Repeat(body, 1, Repeat.UNBOUNDED);
    } else if (count.lookingAt()) {
      position = count.end();
      int min = Integer.parseInt(count.group(1));
      int openEnded = count.group(2) == null ? min : Repeat.UNBOUNDED;
      int max = count.group(3) == null ? openEnded : Integer.parseInt(count.group(3));
      repeat = new Repeat(body, min, max);
    } else {
      return body;
    }
    // The first match to end wins, so a reluctant repeat is the same as a greedy one.
    skip("?");
    return repeat;
  }

  private Regex atom() {
    int next = source.codePointAt(position);
    return switch (next) {
      case '(' -> group();
      case '[' -> oneOf(take(endOfClass()));
      case '\\' -> escape();
      case '^', '$' -> throw unsupported("an anchor");
      case '+', '{' -> throw unsupported("a possessive or doubled repeat");
      case '.' -> {
        // The JDK's dot also refuses 0x85, which is part of many UTF-8 characters.
        position++;
        yield oneOf(flags.contains("s") ? "." : "[^\\r\\n]");
      }
      default -> literal(take(position + Character.charCount(next)));
    };
  }

  private Regex group() {
    if (!skip("(?:")) {
      if (source.startsWith("(?", position)) {
        throw unsupported("a look-around, a special group, or flags but a leading (?i) or (?s)");
      }
      position++;
    }
    Regex body = alternatives();
    position++;
    return body;
  }

  private Regex escape() {
    Matcher escape = here(ESCAPE);
    if (!escape.lookingAt()) {
      throw unsupported("this escape");
    }
    return oneOf(take(escape.end()));
  }

  /** Classes nest and can quote brackets, so a class ends at the first one where it compiles. */
  private int endOfClass() {
    for (int end = position + 1; end <= source.length(); end++) {
      char last = source.charAt(end - 1);
      if (last > 0x7f) {
        break;
      }
      if (last == ']' && compiles(source.substring(position, end))) {
        return end;
      }
    }
    throw unsupported("a class with characters beyond ASCII (list them with | instead)");
  }

  private static boolean compiles(String regex) {
    try {
      return Pattern.compile(regex) != null;
    } catch (PatternSyntaxException unfinished) {
      return false;
    }
  }

  private Regex literal(String character) {
    List<Regex> bytes = new ArrayList<>();
    for (byte value : character.getBytes(UTF_8)) {
      BitSet values = new BitSet(256);
      values.set(Byte.toUnsignedInt(value));
      // Without the flag u, the JDK too folds the case of ASCII letters alone.
      if (flags.contains("i") && value > 0 && Character.isLetter(value)) {
        values.set(value ^ ('a' ^ 'A'));
      }
      bytes.add(new OneOf(values));
    }
    return bytes.size() == 1 ? bytes.getFirst() : new Sequence(bytes);
  }

  private Regex oneOf(String atom) {
    return atoms.computeIfAbsent(atom, this::bytesOf);
  }

  private Regex bytesOf(String atom) {
    Matcher matcher = Pattern.compile(flags + atom).matcher("");
    BitSet values = new BitSet(256);
    for (int value = 0; value < 256; value++) {
      values.set(value, matcher.reset(BYTES.get(value)).matches());
    }
    if (values.isEmpty()) {
      throw unsupported("a class that no byte belongs to");
    }
    return new OneOf(values);
  }

  private Matcher here(Pattern token) {
    return token.matcher(source).region(position, source.length());
  }

  private String take(int end) {
    String taken = source.substring(position, end);
    position = end;
    return taken;
  }

  private boolean skip(String token) {
    boolean present = source.startsWith(token, position);
    position += present ? token.length() : 0;
    return present;
  }

  private PatternSyntaxException unsupported(String what) {
    return new PatternSyntaxException(
        "A marker cannot have " + what + "; see Marker.pattern for the syntax", source, position);
  }
}
