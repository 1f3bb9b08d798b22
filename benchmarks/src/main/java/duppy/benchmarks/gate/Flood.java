package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Ten quiet flows, beside one that offers five times the capacity in costly pieces, or alone. */
record Flood(boolean isOn) implements Scenario {
  static final Duration PIECE = Duration.ofMillis(50);

  private static final Clients QUIET =
      new Clients(
          IntStream.range(0, 10).mapToObj(i -> "quiet-" + i).toList(),
          Duration.ofMillis(1),
          Duration.ofMillis(5).toNanos());

  @Override
  public List<String> flows() {
    return Stream.concat(Stream.of(Clients.BULK), QUIET.flows().stream()).toList();
  }

  @Override
  public Sample play(Bottleneck bottleneck, Limiter limiter, long lengthNanos) {
    Quiet quiet = new Quiet();
    Goodput goodput = new Goodput(new Window(0, lengthNanos));
    List<Clients> clients =
        isOn ? List.of(Clients.atTimesCapacity(5, bottleneck, PIECE), QUIET) : List.of(QUIET);
    Round round = new Round(bottleneck, limiter, clients, Window.NONE, goodput, quiet);
    round.offerUntil(lengthNanos);
    round.finish();
    return Sample.of(Metric.QUIET_P99, quiet.latency.getValueAtPercentile(99) / 1e6)
        .and(Metric.QUIET_REFUSED, quiet.refused.doubleValue())
        .and(Metric.GOODPUT, goodput.timesCapacityOf(bottleneck));
  }

  /** A request with no answer in time counts as the whole of its client's patience. */
  private static final class Quiet implements Round.Tally {
    final Histogram latency = new ConcurrentHistogram(2 * Request.PATIENCE.toNanos(), 3);
    final LongAdder refused = new LongAdder();

    @Override
    public void ended(Request request, Request.End end) {
      if (request.clients.equals(QUIET)) {
        long patience = Request.PATIENCE.toNanos();
        latency.recordValue(
            end == Request.End.IN_TIME ? Math.min(patience, request.ageNanos()) : patience);
        refused.add(end == Request.End.REFUSED ? 1 : 0);
      }
    }
  }
}
