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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;

/** Marker reads against a plain model, under every way of cutting the input. */
class MarkerPropertiesTest {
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

  @Property(seed = SEED, tries = 150)
  void delimitersGiveTheSameFramesHoweverTheInputIsCut(
      @ForAll("inputs") String input,
      @ForAll("delimiters") String delimiter,
      @ForAll @IntRange(max = 10) int limit)
      throws IOException {
    Marker marker = Marker.of(delimiter);
    checkEveryCut(
        input, model(input, Pattern.quote(delimiter), false, limit), until(marker, limit));
  }

  @Property(seed = SEED, tries = 500)
  void patternsEndAtTheFirstMatchHoweverTheInputIsCut(
      @ForAll("inputs") String input,
      @ForAll("patterns") String regex,
      @ForAll boolean inclusive,
      @ForAll @IntRange(min = 3, max = 10) int limit)
      throws IOException {
    Marker marker = inclusive ? Marker.pattern(regex).inclusive() : Marker.pattern(regex);
    checkEveryCut(input, model(input, regex, inclusive, limit), until(marker, limit));
  }

  @Property(seed = SEED, tries = 150)
  void linesAreTheSameHoweverTheInputIsCut(
      @ForAll("lines") String input, @ForAll @IntRange(max = 10) int limit) throws IOException {
    checkEveryCut(input, model(input, "\r?\n", false, limit), from -> from.readLine(limit));
  }

  @Property(seed = SEED, tries = 60)
  void longFramesSurviveTheBufferGrowingAndShrinking(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<String> frames =
        Stream.generate(() -> "ab".repeat(random.nextInt(1 << random.nextInt(17))))
            .limit(20)
            .toList();
    String input = String.join("abc", frames) + "abc";
    Connection connection = cut(input, _ -> random.nextInt(3_000) == 0);
    Marker marker = Marker.of("abc");
    for (String frame : frames) {
      assertThat(retrying(until(marker, 1 << 20), connection)).isEqualTo(frame);
    }
    assertThat(connection.buffered()).isZero();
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
    Pattern pattern = Pattern.compile(regex);
    for (int end = 1; end <= Math.min(limit, input.length()); end++) {
      for (int start = 0; start < end; start++) {
        if (pattern.matcher(input.substring(start, end)).matches()) {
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
      List<String> results = new ArrayList<>();
      try {
        while (true) {
          results.add(retrying(read, connection));
        }
      } catch (EOFException | TooLongException last) {
        results.add(last.getClass().getSimpleName());
      }
      results.add(retrying(from -> new String(from.readToEnd(100), UTF_8), connection));
      assertThat(results).as("cuts %s", Integer.toBinaryString(cuts)).isEqualTo(expected);
    }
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
