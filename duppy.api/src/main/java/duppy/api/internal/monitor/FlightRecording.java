package duppy.api.internal.monitor;

import duppy.api.Stall;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Route;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.wait.Wait;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The JFR events. This class is loaded only if they were asked for. */
public final class FlightRecording implements Tracer {
  private FlightRecording() {}

  public static Tracer tracer() {
    // Loading an event class sets JFR up, which would make the first task 100 ms late.
    var _ = List.of(new TaskRun(), new Park(), new Stalled(), new Grew());
    UnmountEvent.write();
    return new FlightRecording();
  }

  @Override
  public void run(Job job, Seat seat) throws Exception {
    Object priority = job.priority;
    Route route = job.route;
    TaskRun event;
    try {
      event = new TaskRun();
    } catch (OutOfMemoryError full) {
      job.run(seat);
      return;
    }
    event.begin();
    try {
      job.run(seat);
    } finally {
      event.end();
      if (event.shouldCommit()) {
        seat.repairJfr();
        event.priority = priority.toString();
        event.execution = route.execution.name();
        event.rank = route.rank;
        event.commit();
      }
    }
  }

  @Override
  public Runnable parkBegan(Object priority, @Nullable Wait wait) {
    Park event = new Park();
    event.begin();
    return () -> {
      event.end();
      if (event.shouldCommit()) {
        event.priority = priority.toString();
        event.waitedFor = wait == null ? "its turn" : wait.toString();
        event.commit();
      }
    };
  }

  @Override
  public void stalled(Stall.Kind kind, Duration duration, Running holder) {
    Stalled event = new Stalled();
    event.kind = kind.name();
    event.priority = holder.priority().toString();
    event.held = duration.toNanos();
    event.holderStack =
        holder.stack().stream().map(Object::toString).collect(Collectors.joining("\n"));
    event.commit();
  }

  @Override
  public void grew(String pool, int workers) {
    Grew event = new Grew();
    event.pool = pool;
    event.workers = workers;
    event.commit();
  }

  @Name("duppy.TaskRun")
  @Label("Task Run")
  @Category("Duppy")
  @StackTrace(false)
  @Threshold("1 ms")
  static final class TaskRun extends Event {
    @Nullable String priority;
    @Nullable String execution;
    int rank;
  }

  @Name("duppy.Park")
  @Label("Computation Park")
  @Category("Duppy")
  @Threshold("20 ms")
  static final class Park extends Event {
    @Nullable String priority;
    @Nullable String waitedFor;
  }

  @Name("duppy.Stall")
  @Label("Stall")
  @Category("Duppy")
  @StackTrace(false)
  static final class Stalled extends Event {
    @Nullable String kind;
    @Nullable String priority;
    @Timespan long held;
    @Nullable String holderStack;
  }

  @Name("duppy.Growth")
  @Label("Pool Growth")
  @Category("Duppy")
  @StackTrace(false)
  static final class Grew extends Event {
    @Nullable String pool;
    int workers;
  }
}
