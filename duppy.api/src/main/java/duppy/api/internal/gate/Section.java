package duppy.api.internal.gate;

import duppy.api.Snapshot;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.PermitWaits;
import duppy.api.internal.fair.Flow;
import duppy.api.internal.support.Log;
import duppy.api.sync.Gate.Refused.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The lines of one band, or of one rank that is in none. The lock of the gates guards it. */
final class Section {
  private static final int FLOWS_SHOWN = 5;
  private static final int LONGEST_NAME = 100;

  private record Weight(Object key, int size, int waiting) {}

  final int from;
  final int to;
  final @Nullable BandAccount band;
  private final PermitWaits permitWaits;
  final List<Line> lines = new ArrayList<>();
  final List<Door> doors = new ArrayList<>();
  final CoreDemand cores = new CoreDemand();

  /** How many threads that block were let in, and have not yet gone on. */
  int waking;

  /** Whether the JDK has been given carriers for it. Read without the lock. */
  volatile boolean hasCarriers;

  Section(BandAccount band) {
    this.band = band;
    permitWaits = band.permitWaits;
    from = band.limits.from();
    to = band.limits.to();
  }

  Section(int rank, PermitWaits permitWaits) {
    this.permitWaits = permitWaits;
    band = null;
    from = to = rank;
  }

  /**
   * Reads the figures. What it returns must be called without the lock, since it names the flows.
   */
  @SuppressWarnings("EnumOrdinal")
  Supplier<Snapshot.GateCount> read(long nowNanos) {
    List<Weight> weights = new ArrayList<>();
    long[] refused = new long[Reason.values().length];
    for (Line line : lines) {
      for (Flow<Entry> flow : line.queue.sample()) {
        if (flow.key != null) {
          weights.add(new Weight(flow.key, flow.size(), flow.waiting()));
        }
      }
      for (int reason = 0; reason < refused.length; reason++) {
        refused[reason] += line.refused[reason];
      }
    }
    long inside = lines.stream().mapToLong(line -> line.inside).sum();
    long waiting = lines.stream().mapToLong(Line::waiting).sum();
    long oldest = lines.stream().mapToLong(line -> line.oldestWaitNanos(nowNanos)).max().orElse(0);
    long admitted = lines.stream().mapToLong(line -> line.admitted).sum();
    long waited = lines.stream().mapToLong(line -> line.waitedNanos).sum();
    return () ->
        new Snapshot.GateCount(
            from,
            to,
            inside,
            waiting,
            oldest,
            permitWaits.count(),
            permitWaits.oldestWaitNanos(nowNanos),
            admitted,
            waited,
            refused[Reason.FULL.ordinal()],
            refused[Reason.WAITED_TOO_LONG.ordinal()],
            refused[Reason.DRAINING.ordinal()],
            weights.stream()
                .sorted(Comparator.comparingInt(Weight::size).reversed())
                .limit(FLOWS_SHOWN)
                .map(flow -> new Snapshot.FlowCount(nameOf(flow.key), flow.size, flow.waiting))
                .toList());
  }

  /** Returns a key as one short line of text. */
  static String nameOf(Object key) {
    String text = key.toString();
    if (text.length() > LONGEST_NAME) {
      int end = LONGEST_NAME - (Character.isLowSurrogate(text.charAt(LONGEST_NAME)) ? 1 : 0);
      text = text.substring(0, end) + "...";
    }
    return Log.oneLine(text);
  }
}
