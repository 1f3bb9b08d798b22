package duppy.api.internal.monitor;

import duppy.api.Priority;
import duppy.api.RunningTask;
import duppy.api.Snapshot;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.support.Nanos;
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

  private final StringBuilder text = new StringBuilder();
  private final Map<String, Integer> waiters = new LinkedHashMap<>();
  private long waiting;

  Dump(Snapshot snapshot, List<RunningTask<Object>> running) {
    writeCounts(snapshot);
    text.append("Running:\n");
    for (RunningTask<Object> body : running) {
      long millis = body.duration().toMillis();
      line("  " + body.priority() + " on " + body.thread() + " for " + millis + " ms");
      belowSleep(body.stack()).limit(MOST_FRAMES).forEach(frame -> line("    at " + frame));
    }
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
  }

  /** How the platform sleeps would crowd out the frames that say who waits. */
  private static Stream<StackTraceElement> belowSleep(List<StackTraceElement> stack) {
    List<String> owners = stack.stream().map(StackTraceElement::getClassName).toList();
    return stack.stream().skip(owners.indexOf(Platform.class.getName()) + 1L);
  }

  void addWaiting(Job job, Supplier<String> description) {
    if (waiting++ < MOST_DESCRIBED) {
      waiters.merge(job.priority + " " + description.get(), 1, Integer::sum);
    }
  }

  String finish(List<String> mutexes) {
    text.append("Waiting:\n");
    waiters.forEach((what, count) -> line("  " + (count > 1 ? count + " x " : "") + what));
    if (waiting > MOST_DESCRIBED) {
      line("  and " + (waiting - MOST_DESCRIBED) + " more");
    }
    if (!mutexes.isEmpty()) {
      text.append("Mutexes:\n");
      mutexes.forEach(mutex -> line("  " + mutex));
    }
    return text.toString();
  }

  /** A priority's text or a socket's path cannot start a line of its own. */
  private void line(String content) {
    text.append(content.replaceAll("\\p{Cntrl}", "?")).append('\n');
  }
}
