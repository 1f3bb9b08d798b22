package duppy.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Snapshot;
import duppy.api.Snapshot.FlowCount;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The meters of one range's heaviest flows. A flow loses its meters when it is no longer one. */
final class FlowMeters {
  private static final int MOST_SHOWN = 5;

  private final SnapshotMeters meters;
  private final RankRange range;

  /** By name. The binding's lock guards it. */
  private final Map<String, List<Meter>> shown = new HashMap<>();

  private FlowMeters(SnapshotMeters meters, RankRange range) {
    this.meters = meters;
    this.range = range;
  }

  static void bind(SnapshotMeters meters, RankRange range) {
    meters.binding.follow(new FlowMeters(meters, range)::show);
  }

  private void show(Snapshot snapshot) {
    List<String> heaviest = heaviest(snapshot).stream().map(FlowCount::name).toList();
    // The new ones first. Otherwise a scrape in progress could meet their family twice.
    heaviest.forEach(name -> shown.computeIfAbsent(name, this::add));
    shown.forEach((name, own) -> {
      if (!heaviest.contains(name)) {
        own.forEach(meters.binding::remove);
      }
    });
    shown.keySet().retainAll(heaviest);
  }

  private List<Meter> add(String name) {
    Tags tags = range.tags().and("flow", name);
    return List.of(
        meters.gauge(
            "duppy.gate.flow.pending",
            tags,
            "Work of a heavy flow that is inside a gate or waits at one",
            figureOf(name, FlowCount::pending)),
        meters.gauge(
            "duppy.gate.flow.waiting",
            tags,
            "Work of a heavy flow that waits at a gate",
            figureOf(name, FlowCount::waiting)));
  }

  /** Nothing is known of a flow that has just dropped out. */
  private ToDoubleFunction<Snapshot> figureOf(String name, ToLongFunction<FlowCount> figure) {
    return snapshot ->
        heaviest(snapshot).stream()
            .filter(flow -> flow.name().equals(name))
            .mapToDouble(flow -> (double) figure.applyAsLong(flow))
            .findAny()
            .orElse(Double.NaN);
  }

  /** Flows that read the same are added up, since two series with the same tags spoil a scrape. */
  private List<FlowCount> heaviest(Snapshot snapshot) {
    Map<String, FlowCount> byName = new LinkedHashMap<>();
    range
        .gates(snapshot)
        .flatMap(gate -> gate.heaviestFlows().stream())
        .map(FlowMeters::asPublished)
        .forEach(flow -> byName.merge(flow.name(), flow, FlowMeters::sum));
    return byName.values().stream()
        .sorted(Comparator.comparingLong(FlowCount::pending).reversed())
        .limit(MOST_SHOWN)
        .toList();
  }

  /** Half of a surrogate pair would become {@code ?} on the wire. */
  private static FlowCount asPublished(FlowCount flow) {
    String name = new String(flow.name().getBytes(UTF_8), UTF_8);
    return new FlowCount(name, flow.pending(), flow.waiting());
  }

  private static FlowCount sum(FlowCount a, FlowCount b) {
    return new FlowCount(a.name(), a.pending() + b.pending(), a.waiting() + b.waiting());
  }
}
