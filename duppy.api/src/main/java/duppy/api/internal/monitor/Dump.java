package duppy.api.internal.monitor;

import duppy.api.Priority;
import duppy.api.RunningTask;
import duppy.api.Snapshot;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Writes who runs and who waits for what, for a person to read. */
final class Dump {
  /** Describing a parked computation takes its stack, so a million of them are only counted. */
  private static final int MOST_DESCRIBED = 1_000;

  private static final int MOST_FRAMES = 12;

  private static final int MOST_LISTED = 5;

  /** What the bodies or waiters of one entry have in common. */
  private record Group(String title, List<StackTraceElement> stack) {}

  private final StringBuilder text = new StringBuilder();
  private final Map<Group, List<String>> waiters = new LinkedHashMap<>();
  private long waiting;

  Dump(Snapshot snapshot, List<RunningTask<Object>> running) {
    writeCounts(snapshot);
    text.append("Running:\n");
    Map<Group, List<String>> groups = new LinkedHashMap<>();
    for (RunningTask<Object> body : running) {
      List<StackTraceElement> stack = belowSleep(body.stack()).limit(MOST_FRAMES).toList();
      groups
          .computeIfAbsent(new Group(body.priority().toString(), stack), _ -> new ArrayList<>())
          .add("on " + body.thread() + " for " + body.duration().toMillis() + " ms");
    }
    groups.forEach(this::writeGroup);
  }

  /** Writes a stack once, with how many share it, and with what sets the first few apart. */
  private void writeGroup(Group group, List<String> members) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    members.forEach(member -> counts.merge(member, 1, Integer::sum));
    String title = "  " + times(members.size()) + group.title;
    if (counts.size() == 1) {
      line(title + " " + members.getFirst());
    } else {
      line(title + ":");
      int listed = 0;
      for (var entry : counts.entrySet().stream().limit(MOST_LISTED).toList()) {
        line("    " + times(entry.getValue()) + entry.getKey());
        listed += entry.getValue();
      }
      if (listed < members.size()) {
        line("    and " + (members.size() - listed) + " more");
      }
    }
    group.stack.forEach(frame -> line("    at " + frame));
  }

  private static String times(int count) {
    return count > 1 ? count + " x " : "";
  }

  private void writeCounts(Snapshot snapshot) {
    text.append(
        "Pool %s: %d workers, %d of %d slots in use, %s engine, %d failures\n"
            .formatted(
                snapshot.pool(),
                snapshot.workers(),
                snapshot.slotsInUse(),
                snapshot.slots(),
                snapshot.engine(),
                snapshot.failures()));
    for (Snapshot.Count count : snapshot.counts()) {
      text.append(
          "  %s: %d ready, %d waiting, %d running\n"
              .formatted(
                  new Priority(count.execution(), count.rank()),
                  count.ready(),
                  count.waiting(),
                  count.running()));
    }
    for (Snapshot.BandCount band : snapshot.bands()) {
      text.append(
          "  band of ranks %d to %d: %d ready, %d running, %d pending, %d refused, oldest wait %d ms, %d%% of the time\n"
              .formatted(
                  band.from(),
                  band.to(),
                  band.ready(),
                  band.running(),
                  band.pending(),
                  band.refused(),
                  band.oldestWaitNanos() / Nanos.MILLI,
                  Math.round(100 * band.share())));
    }
    snapshot.gates().forEach(this::writeGate);
  }

  private void writeGate(Snapshot.GateCount gate) {
    long refused = gate.refusedFull() + gate.refusedWaitedTooLong() + gate.refusedDraining();
    if (gate.admitted() + gate.waiting() + gate.waitingForPermits() + refused > 0) {
      line(
          ("  gates of ranks %d to %d: %d inside, %d waiting (oldest %d ms), %d waiting for permits"
                  + " (oldest %d ms); refused: %d full, %d waited too long, %d draining")
              .formatted(
                  gate.from(),
                  gate.to(),
                  gate.inside(),
                  gate.waiting(),
                  gate.oldestWaitNanos() / Nanos.MILLI,
                  gate.waitingForPermits(),
                  gate.oldestPermitWaitNanos() / Nanos.MILLI,
                  gate.refusedFull(),
                  gate.refusedWaitedTooLong(),
                  gate.refusedDraining()));
      gate.heaviestFlows().forEach(flow -> line("    " + describe(flow)));
    }
  }

  static String describe(Snapshot.FlowCount flow) {
    return "flow \""
        + flow.name()
        + "\": "
        + flow.pending()
        + " pending, "
        + flow.waiting()
        + " waiting";
  }

  /** How the engine waits would crowd out the frames that say who waits. */
  static Stream<StackTraceElement> belowSleep(List<StackTraceElement> stack) {
    List<String> owners = stack.stream().map(StackTraceElement::getClassName).toList();
    int sleep = owners.indexOf(Platform.class.getName());
    return stack.stream()
        .skip(sleep + 1L)
        .dropWhile(frame -> sleep >= 0 && frame.getClassName().startsWith("duppy.api.internal."));
  }

  void addWaiting(Job job, Supplier<Waiting> description) {
    if (waiting++ < MOST_DESCRIBED) {
      Waiting waiter = description.get();
      List<StackTraceElement> stack = waiter.stack().stream().limit(MOST_FRAMES).toList();
      waiters
          .computeIfAbsent(
              new Group(job.priority + " " + waiter.kind(), stack), _ -> new ArrayList<>())
          .add((waiter.name() == null ? "" : "\"" + waiter.name() + "\" ") + waiter.state());
    }
  }

  String finish(List<String> mutexes) {
    text.append("Waiting:\n");
    waiters.forEach(this::writeGroup);
    if (waiting > MOST_DESCRIBED) {
      line("  and " + (waiting - MOST_DESCRIBED) + " more");
    }
    if (!mutexes.isEmpty()) {
      text.append("Mutexes:\n");
      mutexes.forEach(mutex -> line("  " + mutex));
    }
    return text.toString();
  }

  private void line(String content) {
    text.append(Log.oneLine(content)).append('\n');
  }
}
