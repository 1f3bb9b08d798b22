package duppy.micrometer;

import duppy.api.Snapshot;
import duppy.api.Snapshot.GateCount;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The meters of one range's gates. They are there from the start, since a gate may come later. */
record GateMeters(SnapshotMeters meters, RankRange range) {
  private static final Map<String, ToLongFunction<GateCount>> REASONS =
      Map.of(
          "full", GateCount::refusedFull,
          "waited_too_long", GateCount::refusedWaitedTooLong,
          "draining", GateCount::refusedDraining);

  void bind() {
    Tags ranks = range.tags();
    meters.gauge("duppy.gate.inside", ranks, "Tickets that are open", sum(GateCount::inside));
    meters.gauge(
        "duppy.gate.waiting", ranks, "Callers that wait at a gate", sum(GateCount::waiting));
    meters.nanosGauge(
        "duppy.gate.oldest.wait",
        ranks,
        "How long the oldest caller at a gate has waited",
        longest(GateCount::oldestWaitNanos));
    meters.timer(
        "duppy.gate.admissions",
        ranks,
        "Callers that were let in, and how long they had waited",
        snapshot -> range.gates(snapshot).mapToLong(GateCount::admitted).sum(),
        sum(GateCount::totalWaitNanos));
    REASONS.forEach((reason, count) ->
        meters.counter(
            "duppy.gate.refused",
            ranks.and("reason", reason),
            "Callers that a gate refused",
            sum(count)));

    meters.gauge(
        "duppy.permits.waiting",
        range.tags(),
        "Work that waits for a permit",
        sum(GateCount::waitingForPermits));
    meters.nanosGauge(
        "duppy.permits.oldest.wait",
        range.tags(),
        "How long the oldest waiter for a permit has waited",
        longest(GateCount::oldestPermitWaitNanos));
  }

  private ToDoubleFunction<Snapshot> sum(ToLongFunction<GateCount> figure) {
    return snapshot -> (double) range.gates(snapshot).mapToLong(figure).sum();
  }

  private ToDoubleFunction<Snapshot> longest(ToLongFunction<GateCount> figure) {
    return snapshot -> (double) range.gates(snapshot).mapToLong(figure).max().orElse(0);
  }
}
