package duppy.spring;

import static java.util.Objects.requireNonNullElse;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.spring.DuppyProperties.TierProperties;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.StringUtils;

/** One tier's rank, paths and limits. A limit that is null is none. */
record TierDefinition(
    String name,
    Priority priority,
    List<String> paths,
    @Nullable Duration maxWait,
    @Nullable Integer maxPending,
    @Nullable Double minShare) {
  private static final int LAST_RANK = 63;
  private static final Pattern NUMBER_AND_UNIT =
      Pattern.compile(
          "(\\d*\\.?\\d+)(ms|milli|s|m|h)(?:s|seconds?|ecs?|econds?|ins?|inutes?|rs?|ours?)?");

  static TierDefinition unlimited(String name, int rank) {
    return new TierDefinition(name, Priority.direct(rank), List.of(), null, null, null);
  }

  int rank() {
    return priority.rank();
  }

  boolean mayRefuse() {
    return maxWait != null || maxPending != null;
  }

  TierDefinition withoutLimits() {
    return new TierDefinition(name, priority, paths, null, null, null);
  }

  /**
   * A tier with no limits has no band, which would cost each request some readings of the clock.
   * Its band has the next rank too unless one of {@code all} does, since costly flows run there.
   */
  Optional<Band> band(List<TierDefinition> all) {
    boolean isNextFree =
        rank() < LAST_RANK && all.stream().noneMatch(tier -> tier.rank() == rank() + 1);
    Band band = Band.ranks(rank(), isNextFree ? rank() + 1 : rank());
    band = maxWait == null ? band : band.maxWait(maxWait);
    band = maxPending == null ? band : band.maxPending(maxPending);
    band = minShare == null ? band : band.minShare(minShare);
    return mayRefuse() || minShare != null ? Optional.of(band) : Optional.empty();
  }

  TierDefinition with(TierProperties given) {
    int rank = requireNonNullElse(given.rank(), rank());
    if (rank < 0 || rank > LAST_RANK) {
      throw invalid("rank", rank, "Give a rank from 0, the most urgent, to 63.");
    }
    return new TierDefinition(
        name,
        Priority.direct(rank),
        given.paths().stream().map(String::strip).filter(path -> !path.isEmpty()).toList(),
        limit(
            "max-wait",
            given.maxWait(),
            maxWait,
            TierDefinition::waitOf,
            "Give a time above 0, such as 500ms or 10s, or none."),
        limit(
            "max-pending",
            given.maxPending(),
            maxPending,
            TierDefinition::countOf,
            "Give a whole number of 1 or more, or none."),
        limit(
            "min-share",
            given.minShare(),
            minShare,
            TierDefinition::shareOf,
            "Give a share above 0 and below 100%, such as 5% or 0.05, or none."));
  }

  /** {@code parse} throws or returns null for a value that cannot be. */
  private <T> @Nullable T limit(
      String property,
      @Nullable String given,
      @Nullable T usual,
      Function<String, @Nullable T> parse,
      String mend) {
    if (given == null) {
      return usual;
    }
    String text = StringUtils.trimAllWhitespace(given).toLowerCase(Locale.ROOT);
    if (text.equals("none")) {
      return null;
    }
    T value;
    try {
      value = parse.apply(text);
    } catch (IllegalArgumentException | ArithmeticException _) {
      value = null;
    }
    if (value == null) {
      throw invalid(property, given, mend);
    }
    return value;
  }

  private static @Nullable Duration waitOf(String text) {
    Matcher typed = NUMBER_AND_UNIT.matcher(text);
    Duration wait =
        typed.matches()
            ? durationOf(typed.group(1), typed.group(2))
            : DurationStyle.detectAndParse(text);
    return wait.toNanos() > 0 ? wait : null;
  }

  /** Spring Boot knows neither fractions nor words. */
  private static Duration durationOf(String number, String unit) {
    Duration one = DurationStyle.detectAndParse("1" + unit.replace("milli", "ms"));
    BigDecimal nanos = new BigDecimal(number).multiply(BigDecimal.valueOf(one.toNanos()));
    return Duration.ofNanos(nanos.toBigInteger().longValueExact());
  }

  private static @Nullable Integer countOf(String text) {
    int count = Integer.parseInt(text.replaceAll("(?<=\\d)[,_](?=\\d{3}(\\D|$))", ""));
    return count > 0 ? count : null;
  }

  private static @Nullable Double shareOf(String text) {
    BigDecimal number = new BigDecimal(text.replaceFirst("%$", ""));
    double share = (text.endsWith("%") ? number.movePointLeft(2) : number).doubleValue();
    return share > 0 && share < 1 ? share : null;
  }

  SetupException invalid(String property, Object value, String mend) {
    return new SetupException(
        "duppy.tiers.%s.%s cannot be \"%s\".".formatted(name, property, value), mend);
  }
}
