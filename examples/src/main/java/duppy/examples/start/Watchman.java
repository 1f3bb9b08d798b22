package duppy.examples.start;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Task;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;

/** A chain of plain tasks, which raises an alarm once a pipe falls silent or ends. */
public final class Watchman {
  private Watchman() {}

  /** {@code pipe} must be in non-blocking mode. */
  public static Task<Priority> watch(Pipe.SourceChannel pipe, Duration patience, Runnable alarm) {
    List<Event> events = List.of(Event.read(pipe), Event.delay(patience));
    return Task.of(
        Priority.immediate(),
        events,
        fired -> {
          if (fired.contains(Event.read(pipe)) && pipe.read(ByteBuffer.allocate(64)) >= 0) {
            return List.of(watch(pipe, patience, alarm));
          }
          alarm.run();
          return List.of();
        });
  }
}
