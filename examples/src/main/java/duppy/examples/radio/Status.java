package duppy.examples.radio;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import duppy.api.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** What {@code /status} and the status line show. */
record Status(
    String pool,
    String engine,
    int workers,
    int listeners,
    Lateness clockLateness,
    long busyRuns,
    List<Stream> mounts) {

  record Stream(String path, String name, String title, String type, int listeners, int dropped) {}

  record Lateness(long samples, long p50Micros, long p99Micros, long maxMicros) {}

  /** Loaded by the first request for it, at a Threaded priority, since that takes a while. */
  private static final class Json {
    static final ObjectWriter WRITER =
        new ObjectMapper().writerWithDefaultPrettyPrinter().with(JsonWriteFeature.ESCAPE_NON_ASCII);
  }

  static Status of(Snapshot snapshot, long busyRuns, List<Stream> mounts) {
    Snapshot.Lateness clock = snapshot.lateness().get(Priorities.CLOCK.rank());
    return new Status(
        snapshot.pool(),
        snapshot.engine(),
        snapshot.workers(),
        mounts.stream().mapToInt(Stream::listeners).sum(),
        clock == null
            ? new Lateness(0, 0, 0, 0)
            : new Lateness(
                clock.samples(), micros(clock.p50()), micros(clock.p99()), micros(clock.max())),
        busyRuns,
        mounts);
  }

  private static long micros(Duration time) {
    return time.toNanos() / 1_000;
  }

  String json() throws JsonProcessingException {
    return Json.WRITER.writeValueAsString(this) + "\n";
  }

  String line() {
    return String.format(
        Locale.ROOT,
        "listeners %d | clock late p50 %.2f p99 %.2f max %.1f ms | busy runs %d",
        listeners,
        clockLateness.p50Micros / 1e3,
        clockLateness.p99Micros / 1e3,
        clockLateness.maxMicros / 1e3,
        busyRuns);
  }
}
