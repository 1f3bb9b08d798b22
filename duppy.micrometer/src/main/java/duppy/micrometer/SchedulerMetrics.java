package duppy.micrometer;

import duppy.api.Execution;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Publishes a scheduler's queues, lateness, blocking budget, bands, gates and refusals, as meters
 * whose names begin with {@code duppy.}.
 *
 * <p>The tag {@code ranks} names a {@linkplain duppy.api.Band band}, such as {@code 40-49}, or a
 * gap between bands. To watch some ranks apart, give them a band, which needs no limits. So the
 * meters are fixed once they are bound, but for those of the five heaviest flows of each such
 * range, which come and go as the others are read.
 *
 * <p>It starts no thread. Reading a meter takes a {@linkplain Scheduler#snapshot snapshot}, which
 * all of them share for the next 100 ms. The registry keeps the scheduler reachable until the
 * meters are removed: by {@link #close}, or once the scheduler has stopped, by the next reading or
 * binding. So a new scheduler can be bound under the same names.
 */
public final class SchedulerMetrics implements MeterBinder, AutoCloseable {
  private static final Map<String, ToLongFunction<Snapshot.Count>> STATES =
      Map.of(
          "ready", Snapshot.Count::ready,
          "waiting", Snapshot.Count::waiting,
          "running", Snapshot.Count::running);

  private final Scheduler<?> scheduler;
  private final Tags tags;
  private final Function<List<Snapshot.BandCount>, List<RankRange>> ranges;
  private final Queue<Binding> bindings = new ConcurrentLinkedQueue<>();

  /**
   * Makes a binder for a registry's only scheduler.
   *
   * @param scheduler the scheduler to watch, started or not
   */
  public SchedulerMetrics(Scheduler<?> scheduler) {
    this(scheduler, Tags.empty());
  }

  /**
   * Makes a binder for one of several schedulers.
   *
   * @param scheduler the scheduler to watch, started or not
   * @param tags added to each meter, to tell this scheduler from the others
   */
  public SchedulerMetrics(Scheduler<?> scheduler, Iterable<Tag> tags) {
    this(scheduler, Tags.of(tags), RankRange::covering);
  }

  private SchedulerMetrics(
      Scheduler<?> scheduler,
      Tags tags,
      Function<List<Snapshot.BandCount>, List<RankRange>> ranges) {
    this.scheduler = Objects.requireNonNull(scheduler, "scheduler");
    this.tags = tags;
    this.ranges = ranges;
  }

  /**
   * {@return a binder that shows only some ranks, each with its name in the tag {@code tier}} A
   * rank that is in a band stands for that band. Any other stands for the next rank too, if that is
   * in no band and has no name.
   *
   * @param ranks the rank of each name
   */
  public SchedulerMetrics byTier(Map<String, Integer> ranks) {
    Map<String, Integer> named = Map.copyOf(ranks);
    return new SchedulerMetrics(
        scheduler,
        tags,
        bands ->
            named.entrySet().stream()
                .map(tier ->
                    RankRange.around(
                        tier.getValue(), named.values(), bands, Tags.of("tier", tier.getKey())))
                .toList());
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    bindings.add(
        Binding.open(scheduler, registry, binding -> bind(new SnapshotMeters(binding, tags))));
  }

  /**
   * Removes the meters from each registry that they were bound to, and leaves the scheduler alone.
   * Any thread may call it, more than once.
   */
  @Override
  public void close() {
    for (Binding binding; (binding = bindings.poll()) != null; ) {
      binding.close();
    }
  }

  private void bind(SnapshotMeters meters) {
    Tags none = Tags.empty();
    meters.gauge("duppy.workers", none, "Workers in the pool", Snapshot::workers);
    meters.gauge("duppy.slots.max", none, "Slots in the blocking budget", Snapshot::slots);
    meters.gauge("duppy.slots.used", none, "Slots that are held", Snapshot::slotsInUse);
    meters.counter("duppy.failures", none, "Failures that went to onError", Snapshot::failures);

    List<Snapshot.BandCount> bands = meters.recent().bands();
    for (RankRange range : ranges.apply(bands)) {
      bindQueues(meters, range);
      bindLateness(meters, range);
      new GateMeters(meters, range).bind();
      FlowMeters.bind(meters, range);
      for (int i = 0; i < bands.size(); i++) {
        int index = i;
        if (bands.get(i).from() == range.from()) {
          bindBand(meters, range.tags(), snapshot -> snapshot.bands().get(index));
        }
      }
    }
  }

  private static void bindQueues(SnapshotMeters meters, RankRange range) {
    for (Execution execution : Execution.values()) {
      String name = execution.name().toLowerCase(Locale.ROOT);
      STATES.forEach((state, count) ->
          meters.gauge(
              "duppy.tasks",
              range.tags().and("execution", name, "state", state),
              "Tasks, computations and ranked threads",
              snapshot -> (double) range.sum(snapshot, execution, count)));
    }
  }

  private static void bindLateness(SnapshotMeters meters, RankRange range) {
    String description = "Recent waits from ready or due to started, at the worst of these ranks";
    meters.nanosGauge(
        "duppy.lateness.percentile",
        range.tags().and("phi", "0.5"),
        description,
        snapshot -> (double) range.worstNanos(snapshot, Snapshot.Lateness::p50));
    meters.nanosGauge(
        "duppy.lateness.percentile",
        range.tags().and("phi", "0.99"),
        description,
        snapshot -> (double) range.worstNanos(snapshot, Snapshot.Lateness::p99));
    meters.nanosGauge(
        "duppy.lateness.max",
        range.tags(),
        description,
        snapshot -> (double) range.worstNanos(snapshot, Snapshot.Lateness::max));
  }

  private static void bindBand(
      SnapshotMeters meters, Tags ranks, Function<Snapshot, Snapshot.BandCount> band) {
    meters.gauge(
        "duppy.band.pending",
        ranks,
        "Work that counts towards the band's maxPending",
        snapshot -> (double) band.apply(snapshot).pending());
    meters.nanosGauge(
        "duppy.band.oldest.wait",
        ranks,
        "How long the band's oldest ready task has waited",
        snapshot -> (double) band.apply(snapshot).oldestWaitNanos());
    meters.gauge(
        "duppy.band.share",
        ranks,
        "The band's recent part of the workers' time",
        snapshot -> band.apply(snapshot).share());
    meters.counter(
        "duppy.band.refused",
        ranks,
        "Work of the band that a limit refused",
        snapshot -> (double) band.apply(snapshot).refused());
  }
}
