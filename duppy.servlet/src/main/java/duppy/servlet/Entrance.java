package duppy.servlet;

import duppy.api.Cancelled;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import duppy.api.sync.Gate.Refused.Reason;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes one filter's requests through their gates, and makes room in a band of silent clients. */
final class Entrance<P> {
  final Scheduler<P> scheduler;

  /** The requests that have begun to read their bodies, and are counted. */
  final Set<Visit<P>> readers = ConcurrentHashMap.newKeySet();

  private final Function<P, Gate> gates;

  Entrance(Scheduler<P> scheduler, Function<P, Gate> gates) {
    this.gates = gates;
    this.scheduler = scheduler;
  }

  Gate gateOf(P priority) {
    return gates.apply(priority);
  }

  Gate.Ticket enter(P priority, @Nullable Object flow) {
    return pass(priority, gate -> makeRoomAndEnter(gate, priority, flow));
  }

  /** Only a drain or an interrupt refuses this. */
  Gate.Ticket enterWhenFree(P priority, @Nullable Object flow) {
    return pass(
        priority,
        gate -> {
          try {
            // First as any request does, or it might wait behind silent clients for ever.
            return makeRoomAndEnter(gate, priority, flow);
          } catch (Gate.Refused refused) {
            if (refused.reason() == Reason.DRAINING) {
              throw refused;
            }
            return gate.enterWhenFree(flow);
          }
        });
  }

  /** An interrupt from before is the application's business: it stays set, and changes nothing. */
  private Gate.Ticket pass(P priority, Function<Gate, Gate.Ticket> entry) {
    Gate gate = gateOf(priority);
    boolean wasInterrupted = Thread.interrupted();
    try {
      return entry.apply(gate);
    } catch (Cancelled _) {
      // A server interrupts its threads when it stops.
      throw new Gate.Refused(Reason.DRAINING, "The request was interrupted while it waited.");
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Gate.Ticket makeRoomAndEnter(Gate gate, P priority, @Nullable Object flow) {
    while (true) {
      try {
        return gate.enter(flow);
      } catch (Gate.Refused refused) {
        if (refused.reason() != Reason.FULL || !turnOutOneFor(priority)) {
          throw refused;
        }
      }
    }
  }

  private boolean turnOutOneFor(P priority) {
    for (Visit<P> reader : readers) {
      // Another priority can be in the full band only if it is not let in either.
      boolean mayShareBand =
          reader.priority().equals(priority) || !scheduler.admits(reader.priority());
      if (mayShareBand && reader.turnOutIfSilent()) {
        return true;
      }
    }
    return false;
  }
}
