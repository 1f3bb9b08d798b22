package duppy.api.internal.gate;

import duppy.api.Execution;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.worker.Shared;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the ranked threads of one line that compute for long out of the way of its others. They go
 * in at a {@link Pace}, and <em>give way</em>: they run one rank lower, where the others preempt
 * them. Without that, each stretch of a cheap request would wait for a whole long one.
 *
 * <p>The lock of the gates guards what takes a ticket in or out. The rest needs no lock.
 */
final class CostlyFlows {
  /** Where work gives way. Null if that rank is past the last, or in another band. */
  final @Nullable PriorityLevel lowerLevel;

  private final FlowCosts costs = new FlowCosts();
  private final Pace pace = new Pace();
  private final Allowance ofCheap = new Allowance();
  private final Shared shared;
  private final Partitions partitions;

  // Hints. Nothing gives way among callers that have no flows, or to some that never could.
  private boolean hasKeys;
  private boolean hasComputations;
  private int cores = 1;

  CostlyFlows(Shared shared, PriorityLevel level) {
    this.shared = shared;
    partitions = shared.partitions();
    int next = level.rank + 1;
    lowerLevel =
        level.execution == Execution.DIRECT
                && next < PriorityLevel.RANKS
                && Objects.equals(partitions.bandOf(next), level.band)
            ? level.partition.level(Execution.DIRECT, next)
            : null;
  }

  void noteCaller(GateTicket ticket, Stay.Kind kind) {
    if (!hasKeys && ticket.key != null) {
      hasKeys = true;
    }
    if (!hasComputations && kind == Stay.Kind.PARKING && !ticket.isPreemptible) {
      hasComputations = true;
    }
  }

  boolean isCostly(GateTicket ticket) {
    return costNanos(ticket) > 0;
  }

  private long costNanos(GateTicket ticket) {
    return ticket.isPreemptible ? costs.costNanos(ticket.key) : 0;
  }

  boolean isCheap(@Nullable Object key) {
    return costs.costNanos(key) == 0;
  }

  /** Cheap work that has spent its allowance gives way too, and so all are equal again. */
  boolean givesWay(GateTicket ticket) {
    return ticket.isPreemptible
        && !costs.isEmpty()
        && hasKeys
        && !hasComputations
        && lowerLevel != null
        && !partitions.isInUse(lowerLevel.rank)
        && (isCostly(ticket) || (pace.inside() > 0 && !mayCheapGoAhead(shared.getAsLong())));
  }

  boolean mayCheapGoAhead(long nowNanos) {
    return !ofCheap.isSpent(nowNanos);
  }

  boolean isTooSoon() {
    return !pace.allows(cores, shared.getAsLong());
  }

  /** Returns whether it counts the ticket, until {@link #noteLeft}. */
  boolean noteEntered(GateTicket ticket) {
    long costNanos = costNanos(ticket);
    if (costNanos > 0) {
      pace.noteEntered(costNanos, cores, shared.getAsLong());
    }
    return costNanos > 0;
  }

  void noteLeft() {
    pace.noteLeft();
  }

  void noteComputed(GateTicket ticket, long nanos, long nowNanos) {
    if (!costs.isEmpty() && isCheap(ticket.key)) {
      ofCheap.charge(nanos, cores, nowNanos);
    }
  }

  void noteEnded(GateTicket ticket, long computedNanos, Door door) {
    // The pace and the allowance count only after a long piece, and a pool may grow.
    if (FlowCosts.isLong(computedNanos)) {
      cores = Math.max(1, door.cores());
    }
    costs.note(ticket.key, computedNanos);
  }
}
