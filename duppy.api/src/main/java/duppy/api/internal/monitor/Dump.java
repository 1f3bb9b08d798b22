package duppy.api.internal.monitor;

import duppy.api.Priority;
import duppy.api.Snapshot;
import duppy.api.internal.engine.Core;
import duppy.api.internal.thread.Blocking;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes who runs and who waits for what, for a person to read. */
public final class Dump {
  /** Describing a parked computation takes its stack, so a million of them are only counted. */
  private static final int MOST_DESCRIBED = 1_000;

  private static final int MOST_FRAMES = 12;

  private final StringBuilder text = new StringBuilder();
  private final Map<String, Integer> waiters = new LinkedHashMap<>();
  private long waiting;

  private Dump() {}

  public static String of(Core core) {
    Dump dump = new Dump();
    dump.writeCounts(Survey.of(core));
    dump.writeRunning(core);
    dump.writeWaiting(core);
    return dump.text.toString();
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
  }

  private void writeRunning(Core core) {
    text.append("Running:\n");
    for (Running body : Running.all(core, _ -> true)) {
      line(
          "  " + body.priority() + " on " + body.place() + " for " + body.age().toMillis() + " ms");
      belowSleep(body.stack()).limit(MOST_FRAMES).forEach(frame -> line("    at " + frame));
    }
  }

  /** How the host sleeps would crowd out the frames that say who waits. */
  private static Stream<StackTraceElement> belowSleep(List<StackTraceElement> stack) {
    List<String> owners = stack.stream().map(StackTraceElement::getClassName).toList();
    return stack.stream().skip(owners.indexOf(Blocking.class.getName()) + 1L);
  }

  private void writeWaiting(Core core) {
    text.append("Waiting:\n");
    Survey.forEachWaiting(
        core,
        (job, description) -> {
          if (waiting++ < MOST_DESCRIBED) {
            waiters.merge(job.priority + " " + description.get(), 1, Integer::sum);
          }
        });
    waiters.forEach((what, count) -> line("  " + (count > 1 ? count + " x " : "") + what));
    if (waiting > MOST_DESCRIBED) {
      line("  and " + (waiting - MOST_DESCRIBED) + " more");
    }
  }

  /** A priority's text or a socket's path cannot start a line of its own. */
  private void line(String content) {
    text.append(content.replaceAll("\\p{Cntrl}", "?")).append('\n');
  }
}
