package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;

/** Compares marker reads with a naive search by the JDK's matcher, however the input is split. */
class MarkerModelTest {
  private static final String SEED = "20240229";

  private interface Read {
    String from(Connection connection) throws IOException;
  }

  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();
  private final Io io = Io.of(scheduler);

  @AfterProperty
  void stopScheduler() {
    scheduler.stop();
  }

  @Property(seed = SEED)
  void delimitersGiveTheSameFramesHoweverTheInputIsCut(
      @ForAll("inputs") String input,
      @ForAll("delimiters") String delimiter,
      @ForAll @IntRange(max = 10) int limit)
      throws IOException {
    Marker marker = Marker.of(delimiter);
    checkEveryCut(
        input, model(input, Pattern.quote(delimiter), false, limit), until(marker, limit));
  }

  @Property(seed = SEED)
  void patternsEndAtTheFirstMatchHoweverTheInputIsCut(
      @ForAll("inputs") String input,
      @ForAll("patterns") String regex,
      @ForAll boolean inclusive,
      @ForAll @IntRange(min = 3, max = 10) int limit)
      throws IOException {
    Marker marker = inclusive ? Marker.pattern(regex).inclusive() : Marker.pattern(regex);
    checkEveryCut(input, model(input, regex, inclusive, limit), until(marker, limit));
  }

  @Property(seed = SEED)
  void linesAreTheSameHoweverTheInputIsCut(
      @ForAll("lines") String input, @ForAll @IntRange(max = 10) int limit) throws IOException {
    checkEveryCut(input, model(input, "\r?\n", false, limit), from -> from.readLine(limit));
  }

  /** The input is made of the delimiter's own prefixes, so most matches fail part of the way. */
  @Property(seed = SEED)
  void aDelimiterIsFoundAmongItsOwnPrefixes(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String delimiter = text(random, "aab", 1 + random.nextInt(10));
    StringBuilder prefixes = new StringBuilder();
    random
        .ints(20, 1, delimiter.length() + 1)
        .forEach(length -> prefixes.append(delimiter, 0, length));
    String input = prefixes.toString();
    Connection connection = cut(input, _ -> random.nextInt(5) == 0);
    assertThat(frames(connection, until(Marker.of(delimiter), 250)))
        .as("%s in %s", delimiter, input)
        .isEqualTo(model(input, delimiter, false, 250));
  }

  /** Large repeats make many states live at once, so the search runs in many slices. */
  @Property(seed = SEED)
  void longPatternsAgreeOnLongInput(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    int most = 1 + random.nextInt(1 << random.nextInt(10));
    String regex = "[ab]{%d,%d}c".formatted(1 + random.nextInt(most), most);
    String input = text(random, "ab".repeat(1 + most / 2) + "c", random.nextInt(200));
    int limit = 1 + random.nextInt(250);
    Connection connection = cut(input, _ -> random.nextInt(100) == 0);
    assertThat(frames(connection, until(Marker.pattern(regex), limit)))
        .as(regex)
        .isEqualTo(model(input, regex, false, limit));
  }

  @Property(seed = SEED)
  void aDamagedPatternIsRefusedOrMeansWhatItMeansToTheJdk(
      @ForAll("patterns") String sound, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    for (int round = 0; round < 30; round++) {
      String regex = damage(sound, random);
      Marker marker;
      try {
        marker = Marker.pattern(regex);
      } catch (IllegalArgumentException refused) {
        assertThat(refused).as(regex).hasMessageMatching("(?s).+");
        continue;
      }
      String input = text(random, "aabbccAB12 ,\n\r\0" + regex, random.nextInt(24));
      Connection connection = cut(input, _ -> random.nextInt(3) == 0);
      assertThat(frames(connection, until(marker, 20)))
          .as("%s in %s", regex, input)
          .isEqualTo(model(input, regex, false, 20));
    }
  }

  private static String damage(String regex, Random random) {
    String[] pieces =
        "( ) [ ] [^ { } {0} {2,} | * + ? . - && , \\ \\Q \\E \\s (?: A 1".split(" ", -1);
    StringBuilder damaged = new StringBuilder(regex);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(damaged.length() + 1);
      String piece = random.nextInt(4) == 0 ? "" : pieces[random.nextInt(pieces.length)];
      damaged.replace(at, at + random.nextInt(2), piece);
    }
    return List.of("", "", "(?i)", "(?s)").get(random.nextInt(4)) + damaged;
  }

  private static String text(Random random, String alphabet, int length) {
    StringBuilder text = new StringBuilder();
    random.ints(length, 0, alphabet.length()).forEach(at -> text.append(alphabet.charAt(at)));
    return text.toString();
  }

  @Provide
  Arbitrary<String> inputs() {
    return Arbitraries.strings().withChars("abc").ofMinLength(1).ofMaxLength(8);
  }

  @Provide
  Arbitrary<String> lines() {
    return Arbitraries.strings().withChars("a\r\n").ofMaxLength(8);
  }

  @Provide
  Arbitrary<String> delimiters() {
    return Arbitraries.strings().withChars("ab").ofMinLength(1).ofMaxLength(4);
  }

  @Provide
  Arbitrary<String> patterns() {
    return regexes(3).filter(regex -> !Pattern.matches(regex, ""));
  }

  private static Arbitrary<String> regexes(int depth) {
    Arbitrary<String> atoms = Arbitraries.of("a", "b", "c", ".", "[ab]", "[^a]", "\\w", "\\x62");
    if (depth == 0) {
      return atoms;
    }
    Arbitrary<String> inner = regexes(depth - 1);
    Arbitrary<String> repeats = Arbitraries.of("?", "*", "+", "+?", "{2}", "{0,2}", "{1,}");
    return Arbitraries.oneOf(
        atoms,
        Combinators.combine(inner, inner).as((left, right) -> left + right),
        Combinators.combine(inner, inner).as((left, right) -> left + "|" + right),
        Combinators.combine(inner, repeats).as((body, repeat) -> "(" + body + ")" + repeat));
  }

  private static Read until(Marker marker, int limit) {
    return from -> new String(from.readUntil(marker, limit), UTF_8);
  }

  /** The frames, how the last read failed, and what was left, by trying every end and start. */
  private static List<String> model(String input, String regex, boolean inclusive, int limit) {
    Matcher matcher = Pattern.compile(regex).matcher(input);
    for (int end = 1; end <= Math.min(limit, input.length()); end++) {
      for (int start = 0; start < end; start++) {
        if (matcher.region(start, end).matches()) {
          List<String> results =
              new ArrayList<>(model(input.substring(end), regex, inclusive, limit));
          results.addFirst(input.substring(0, inclusive ? end : start));
          return results;
        }
      }
    }
    return List.of(input.length() >= limit ? "TooLongException" : "EOFException", input);
  }

  private void checkEveryCut(String input, List<String> expected, Read read) throws IOException {
    for (int cuts = 0; cuts < 1 << Math.max(0, input.length() - 1); cuts++) {
      int mask = cuts;
      Connection connection = cut(input, offset -> (mask >> (offset - 1) & 1) != 0);
      assertThat(frames(connection, read))
          .as("cuts %s", Integer.toBinaryString(cuts))
          .isEqualTo(expected);
    }
  }

  private static List<String> frames(Connection connection, Read read) throws IOException {
    List<String> results = new ArrayList<>();
    try {
      while (true) {
        results.add(retrying(read, connection));
      }
    } catch (EOFException | TooLongException last) {
      results.add(last.getClass().getSimpleName());
    }
    results.add(retrying(from -> new String(from.readToEnd(1_000), UTF_8), connection));
    return results;
  }

  /** Every third cut also fails a read, which must lose nothing. */
  private Connection cut(String input, IntPredicate cutsAt) {
    List<Object> steps = new ArrayList<>();
    for (int start = 0, end = 1; end <= input.length(); end++) {
      if (end == input.length() || cutsAt.test(end)) {
        steps.add(input.substring(start, end));
        start = end;
        if (steps.size() % 4 == 3) {
          steps.add(new SocketTimeoutException());
        }
      }
    }
    return io.connection(new Script(steps.toArray()));
  }

  private static String retrying(Read read, Connection connection) throws IOException {
    while (true) {
      try {
        return read.from(connection);
      } catch (SocketTimeoutException scripted) {
        // The next attempt must find all that this one had read.
      }
    }
  }
}
