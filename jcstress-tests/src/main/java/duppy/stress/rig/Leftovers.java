package duppy.stress.rig;

import duppy.api.Snapshot;

/** What the bands and the gates still count when all work has ended. */
public final class Leftovers {
  private Leftovers() {}

  /** Returns {@code outcome}, unless some count has not come back to zero. */
  public static String orElse(Snapshot snapshot, String outcome) {
    for (Snapshot.GateCount gate : snapshot.gates()) {
      if (gate.inside() != 0 || !gate.heaviestFlows().isEmpty()) {
        return "a place is miscounted";
      }
      if (gate.waiting() != 0 || gate.waitingForPermits() != 0) {
        return "a waiter is left";
      }
    }
    return snapshot.bands().stream().anyMatch(band -> band.pending() != 0)
        ? "a band is miscounted"
        : outcome;
  }
}
