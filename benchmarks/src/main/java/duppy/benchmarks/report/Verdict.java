package duppy.benchmarks.report;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Target;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A target, held against the figures.
 *
 * @param peer the best of the target's peers, or null if it has none
 * @param value the ratio or the excess, or without a peer the subject's own figure
 */
public record Verdict(
    Target target, double own, @Nullable String peer, double peers, double value, boolean met) {
  /** The share of the highest bulk rate that still counts as a full one. */
  private static final double FULL_RATE = 0.9;

  /** Gives no verdict unless every contender that the target names was measured. */
  static Optional<Verdict> on(Target target, List<Series> all) {
    Optional<Series> subject = Series.find(all, target.subject(), target.metric());
    List<Series> peers =
        target.peers().stream()
            .flatMap(peer -> Series.find(all, peer, target.metric()).stream())
            .toList();
    if (subject.isEmpty() || peers.size() < target.peers().size()) {
      return Optional.empty();
    }
    double own = subject.get().value();
    if (peers.isEmpty()) {
      return Optional.of(new Verdict(target, own, null, 0, own, meets(target, own)));
    }
    boolean higherIsBetter = target.metric().higherIsBetter();
    Comparator<Series> byValue = Comparator.comparingDouble(Series::value);
    Series best =
        switch (target.best()) {
          case FIGURE ->
              higherIsBetter ? Collections.max(peers, byValue) : Collections.min(peers, byValue);
          case TAIL_AT_FULL_RATE ->
              lowestTailAtFullRate(
                  peers,
                  peer -> figureOf(peer, Metric.URGENT_P99, all),
                  peer -> figureOf(peer, Metric.BULK_STEPS, all));
        };
    boolean rateFromTime = target.rule() == Target.Rule.RATE_AT_LEAST && !higherIsBetter;
    double ratio = rateFromTime ? best.value() / own : own / best.value();
    double value = target.rule() == Target.Rule.EXCESS_AT_MOST ? own - best.value() : ratio;
    return Optional.of(
        new Verdict(target, own, best.contender(), best.value(), value, meets(target, value)));
  }

  static <P> P lowestTailAtFullRate(
      List<P> peers, ToDoubleFunction<P> tail, ToDoubleFunction<P> rate) {
    double highest = peers.stream().mapToDouble(rate).max().orElseThrow();
    return peers.stream()
        .filter(peer -> rate.applyAsDouble(peer) >= FULL_RATE * highest)
        .min(Comparator.comparingDouble(tail))
        .orElseThrow();
  }

  private static double figureOf(Series peer, Metric metric, List<Series> all) {
    return Series.find(all, peer.contender(), metric).orElseThrow().value();
  }

  private static boolean meets(Target target, double value) {
    return switch (target.rule()) {
      case RATE_AT_LEAST, AT_LEAST -> value >= target.bound();
      case RATIO_BELOW -> value < target.bound();
      case RATIO_AT_MOST, EXCESS_AT_MOST, AT_MOST -> value <= target.bound();
    };
  }
}
