package duppy.api.internal.monitor;

import duppy.api.Snapshot;
import duppy.api.Stall;
import duppy.api.internal.jdk.JfrRepair;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.Tracer;
import duppy.api.internal.support.FullHeap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The JFR events. This class is loaded only if they were asked for. */
public final class FlightRecording implements Tracer {
  @SuppressWarnings("UnnecessaryLambda") // A step of FullHeap is a constant.
  private static final Function<Job, TaskRun> NEW_TASK_RUN = _ -> new TaskRun();

  private FlightRecording() {}

  public static Tracer tracer() {
    // Loading an event class sets JFR up, which would make the first task 100 ms late.
    var _ =
        List.of(
            new TaskRun(),
            new Park(),
            new Stalled(),
            new LateTick(),
            new Grew(),
            new Refusal(),
            new GateCounts());
    JfrRepair.afterVirtualThread();
    return new FlightRecording();
  }

  @Override
  public void run(Job job, Runner runner) throws Exception {
    Object priority = job.priority;
    PriorityLevel level = job.level;
    TaskRun event = FullHeap.make(NEW_TASK_RUN, job);
    if (event == null) {
      job.run();
      return;
    }
    event.begin();
    try {
      job.run();
    } finally {
      event.end();
      if (event.shouldCommit()) {
        runner.repairJfr();
        event.priority = priority.toString();
        event.execution = level.execution.name();
        event.rank = level.rank;
        event.rankedThread = job instanceof ThreadJob ranked ? ranked.name() : null;
        event.commit();
      }
    }
  }

  @Override
  public Runnable parkBegan(Object priority, @Nullable Object awaited) {
    Park event = new Park();
    event.begin();
    return () -> {
      event.end();
      if (event.shouldCommit()) {
        event.priority = priority.toString();
        event.waitedFor = awaited == null ? "its turn" : awaited.toString();
        event.commit();
      }
    };
  }

  @Override
  public void stalled(Stall<?> stall) {
    Stalled event = new Stalled();
    event.kind = stall.kind().name();
    event.priority = stall.priority().toString();
    event.held = stall.duration().toNanos();
    event.holder = stall.holders().getFirst().thread();
    event.holderStack =
        stall.stack().stream().map(Object::toString).collect(Collectors.joining("\n"));
    event.commit();
  }

  @Override
  public void tickWasLate(Object priority, long latenessNanos, long periodNanos, String holders) {
    LateTick event = new LateTick();
    event.priority = priority.toString();
    event.lateness = latenessNanos;
    event.period = periodNanos;
    event.holders = holders;
    event.commit();
  }

  @Override
  public void grew(String pool, int workers) {
    Grew event = new Grew();
    event.pool = pool;
    event.workers = workers;
    event.commit();
  }

  @Override
  public void refused(
      Object priority, Supplier<@Nullable String> flow, String reason, long waitedNanos) {
    Refusal event = new Refusal();
    if (event.shouldCommit()) {
      event.priority = priority.toString();
      event.flow = flow.get();
      event.reason = reason;
      event.waited = waitedNanos;
      event.commit();
    }
  }

  @Override
  public Runnable recordGates(Supplier<List<Snapshot.GateCount>> counts) {
    Runnable hook = () -> counts.get().forEach(FlightRecording::recordCounts);
    FlightRecorder.addPeriodicEvent(GateCounts.class, hook);
    return () -> FlightRecorder.removePeriodicEvent(hook);
  }

  private static void recordCounts(Snapshot.GateCount gate) {
    GateCounts event = new GateCounts();
    event.fromRank = gate.from();
    event.toRank = gate.to();
    event.inside = gate.inside();
    event.waiting = gate.waiting();
    event.oldestWait = gate.oldestWaitNanos();
    event.waitingForPermits = gate.waitingForPermits();
    event.oldestPermitWait = gate.oldestPermitWaitNanos();
    event.refusedFull = gate.refusedFull();
    event.refusedWaitedTooLong = gate.refusedWaitedTooLong();
    event.refusedDraining = gate.refusedDraining();
    event.heaviestFlows =
        gate.heaviestFlows().stream().map(Dump::describe).collect(Collectors.joining("\n"));
    event.commit();
  }

  @Name("duppy.Refusal")
  @Label("Refusal at a Gate")
  @Category("Duppy")
  @StackTrace(false)
  static final class Refusal extends Event {
    @Nullable String priority;
    @Nullable String flow;
    @Nullable String reason;
    @Timespan long waited;
  }

  @Name("duppy.GateCounts")
  @Label("Gate Counts")
  @Category("Duppy")
  @StackTrace(false)
  @Period("1 s")
  static final class GateCounts extends Event {
    int fromRank;
    int toRank;
    long inside;
    long waiting;
    @Timespan long oldestWait;
    long waitingForPermits;
    @Timespan long oldestPermitWait;
    long refusedFull;
    long refusedWaitedTooLong;
    long refusedDraining;
    @Nullable String heaviestFlows;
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
    @Nullable String rankedThread;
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
    @Nullable String holder;
    @Nullable String holderStack;
  }

  @Name("duppy.LateTick")
  @Label("Late Tick")
  @Category("Duppy")
  @StackTrace(false)
  static final class LateTick extends Event {
    @Nullable String priority;
    @Timespan long lateness;
    @Timespan long period;
    @Nullable String holders;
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
