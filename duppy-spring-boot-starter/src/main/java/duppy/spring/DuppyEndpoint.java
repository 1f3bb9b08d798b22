package duppy.spring;

import duppy.api.Snapshot.FlowCount;
import duppy.api.Snapshot.GateCount;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/**
 * Backs {@code /actuator/duppy}. It is a bean once that endpoint is exposed, as by {@code
 * management.endpoints.web.exposure.include=duppy}.
 */
@Endpoint(id = "duppy")
public final class DuppyEndpoint {
  private static final double NANOS_PER_MILLI = 1e6;

  private final Tiers tiers;
  private final BooleanSupplier areThreadsRanked;

  DuppyEndpoint(Tiers tiers, BooleanSupplier areThreadsRanked) {
    this.tiers = tiers;
    this.areThreadsRanked = areThreadsRanked;
  }

  /** {@return what the tiers are doing now} Any thread may call it. */
  @ReadOperation
  public Report report() {
    List<GateCount> gates = tiers.scheduler.snapshot().gates();
    Map<String, TierReport> reports = new LinkedHashMap<>();
    for (TierDefinition tier : tiers.all) {
      GateCount gate =
          gates.stream()
              .filter(each -> each.from() <= tier.rank() && tier.rank() <= each.to())
              .findAny()
              .orElseThrow();
      reports.put(tier.name(), reportOf(tier, gate));
    }
    return new Report(areThreadsRanked.getAsBoolean(), Collections.unmodifiableMap(reports));
  }

  private static TierReport reportOf(TierDefinition tier, GateCount gate) {
    Duration maxWait = tier.maxWait();
    return new TierReport(
        tier.rank(),
        tier.paths(),
        new Limits(
            maxWait == null ? null : maxWait.toNanos() / NANOS_PER_MILLI,
            tier.maxPending(),
            tier.minShare()),
        gate.inside(),
        gate.admitted(),
        new Waits(
            gate.waiting(),
            gate.oldestWaitNanos() / NANOS_PER_MILLI,
            gate.totalWaitNanos() / NANOS_PER_MILLI,
            gate.waitingForPermits(),
            gate.oldestPermitWaitNanos() / NANOS_PER_MILLI),
        new Refusals(gate.refusedFull(), gate.refusedWaitedTooLong(), gate.refusedDraining()),
        gate.heaviestFlows());
  }

  /**
   * The state of all tiers.
   *
   * @param rankedThreads whether the starter runs the server's requests on ranked threads
   * @param tiers by name, the most urgent first
   */
  public record Report(boolean rankedThreads, Map<String, TierReport> tiers)
      implements OperationResponseBody {}

  /**
   * The state of one tier.
   *
   * @param rank from 0, the most urgent, to 63
   * @param paths the patterns of its paths
   * @param limits its limits
   * @param inside how many requests and jobs are inside now
   * @param admitted how many were let in so far
   * @param waits who waits, and for how long
   * @param refusals how many were refused so far
   * @param heaviestFlows up to five routes, tenants or jobs with the most work, the heaviest first
   */
  public record TierReport(
      int rank,
      List<String> paths,
      Limits limits,
      long inside,
      long admitted,
      Waits waits,
      Refusals refusals,
      List<FlowCount> heaviestFlows) {}

  /**
   * A tier's limits. Each is null if its properties give none, or the scheduler is the
   * application's own.
   *
   * @param maxWaitMillis the longest wait at the gate
   * @param maxPending the most that may wait or be inside
   * @param minShare its least part of the workers' time
   */
  public record Limits(
      @Nullable Double maxWaitMillis, @Nullable Integer maxPending, @Nullable Double minShare) {}

  /**
   * A tier's waits.
   *
   * @param atGate how many wait at its gate now
   * @param oldestMillis how long the oldest of those has waited
   * @param totalMillis how long all that were let in had waited there, added up
   * @param forPermits how many wait for a connection or another permit now
   * @param oldestForPermitMillis how long the oldest of those has waited
   */
  public record Waits(
      long atGate,
      double oldestMillis,
      double totalMillis,
      long forPermits,
      double oldestForPermitMillis) {}

  /**
   * A tier's refusals so far.
   *
   * @param full at its {@code max-pending}
   * @param waitedTooLong at its {@code max-wait}
   * @param draining after the scheduler had begun to stop
   */
  public record Refusals(long full, long waitedTooLong, long draining) {}
}
