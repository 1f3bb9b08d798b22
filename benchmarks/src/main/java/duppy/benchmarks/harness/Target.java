package duppy.benchmarks.harness;

import java.util.List;

/** A claim about one contender's figure: alone, or against that of the best among {@code peers}. */
public record Target(
    Metric metric, String subject, List<String> peers, Rule rule, double bound, Best best) {
  /** Which of the peers is the best. */
  public enum Best {
    /** The one with the best figure for the target's metric. */
    FIGURE,
    /** The one with the lowest urgent p99, among those within 0.9 of their highest bulk rate. */
    TAIL_AT_FULL_RATE
  }

  /** How the figure is made and compared with the bound. */
  public enum Rule {
    /** The subject does at least {@code bound} times as much in a second as the peer. */
    RATE_AT_LEAST,
    /** The subject's figure is at most {@code bound} times the peer's. */
    RATIO_AT_MOST,
    /** The subject's figure is under {@code bound} times the peer's. */
    RATIO_BELOW,
    /** The subject's figure is at most {@code bound} more than the peer's. */
    EXCESS_AT_MOST,
    /** The subject's figure is at most {@code bound}. */
    AT_MOST,
    /** The subject's figure is at least {@code bound}. */
    AT_LEAST
  }

  public Target(Metric metric, String subject, List<String> peers, Rule rule, double bound) {
    this(metric, subject, peers, rule, bound, Best.FIGURE);
  }

  public static Target rate(Metric metric, double atLeast, String... peers) {
    return new Target(metric, Contender.DUPPY, List.of(peers), Rule.RATE_AT_LEAST, atLeast);
  }

  public static Target ratio(Metric metric, double atMost, String... peers) {
    return new Target(metric, Contender.DUPPY, List.of(peers), Rule.RATIO_AT_MOST, atMost);
  }

  public static Target below(Metric metric, String peer) {
    return new Target(metric, Contender.DUPPY, List.of(peer), Rule.RATIO_BELOW, 1);
  }

  public static Target excess(Metric metric, double atMost, String peer) {
    return new Target(metric, Contender.DUPPY, List.of(peer), Rule.EXCESS_AT_MOST, atMost);
  }

  public static Target limit(Metric metric, double atMost) {
    return new Target(metric, Contender.DUPPY, List.of(), Rule.AT_MOST, atMost);
  }

  public static Target floor(Metric metric, double atLeast) {
    return new Target(metric, Contender.DUPPY, List.of(), Rule.AT_LEAST, atLeast);
  }

  public Target about(String contender) {
    return new Target(metric, contender, peers, rule, bound, best);
  }

  public Target against(Best peer) {
    return new Target(metric, subject, peers, rule, bound, peer);
  }
}
