package duppy.api.internal.engine;

import duppy.api.Async;
import duppy.api.Body;
import duppy.api.Computation;
import duppy.api.Condition;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.RunningTask;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.Task;
import duppy.api.Tick;
import duppy.api.internal.computation.Call;
import duppy.api.internal.computation.Fiber;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.computation.WaitQueue;
import duppy.api.internal.executor.PriorityExecutor;
import duppy.api.internal.monitor.Dump;
import duppy.api.internal.monitor.Survey;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.task.AsyncTask;
import duppy.api.internal.task.Chain;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.task.TaskBackend;
import duppy.api.internal.task.Ticker;
import duppy.api.internal.worker.Worker;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The scheduler's face: each method goes to the mechanism that does the work. */
public class Engine<P> implements Scheduler<P> {
  private final Core core;
  private final Settings<P> settings;
  private final Function<Scheduler<?>, Runnable> publish;

  /** {@code publish} is called at the start, and what it returns at the end. */
  Engine(Core core, Settings<P> settings, Function<Scheduler<?>, Runnable> publish) {
    this.core = core;
    this.settings = settings;
    this.publish = publish;
  }

  /** Makes another face of the same scheduler, for the testkit to add to. */
  protected Engine(Engine<P> original) {
    this(original.core, original.settings, original.publish);
  }

  public Core core() {
    return core;
  }

  @Override
  public void start() {
    core.lifecycle.start(() -> publish.apply(this));
  }

  @Override
  public boolean started() {
    return core.lifecycle.wasStarted();
  }

  @Override
  public void stop() {
    core.lifecycle.stop(Nanos.NEVER);
  }

  @Override
  public List<RunningTask<P>> stop(Duration grace) {
    return settings.describe(core.lifecycle.stop(deadlineAfter(grace)));
  }

  @Override
  public boolean awaitTermination(Duration timeout) throws InterruptedException {
    return core.lifecycle.awaitTermination(deadlineAfter(timeout));
  }

  @Override
  public void close() {
    stop();
  }

  @Override
  public Duration now() {
    return Duration.ofNanos(core.host.nowNanos());
  }

  @Override
  public Snapshot snapshot() {
    return Survey.of(core);
  }

  @Override
  public String dump() {
    return Dump.of(core);
  }

  @Override
  public Handle add(Task<P> task) {
    return Chain.start(core, task);
  }

  @Override
  public Handle submit(P priority, Runnable body) {
    return OneShot.add(core, priority, 0, body, true);
  }

  @Override
  public Handle schedule(P priority, Duration delay, Runnable body) {
    return OneShot.add(core, priority, Nanos.of(delay), body, true);
  }

  @Override
  public Handle every(P priority, Duration period, Tick.Missed missed, Tick.Handler handler) {
    return Ticker.start(core, priority, period, missed, handler);
  }

  @Override
  public <T extends @Nullable Object> Computation<T> run(P priority, Callable<T> body) {
    return Fiber.runInline(core, priority, body);
  }

  @Override
  public <T extends @Nullable Object> Computation<T> spawn(P priority, Callable<T> body) {
    return Fiber.spawn(core, priority, body);
  }

  @Override
  public boolean inComputation() {
    return core.parking.inComputation();
  }

  @Override
  public List<Event> await(P priority, Event... events) {
    return core.parking.await(Objects.requireNonNull(priority, "priority"), events);
  }

  @Override
  public List<Event> await(Event... events) {
    return core.parking.await(null, events);
  }

  @Override
  public void suspend(P priority, Consumer<Runnable> register) {
    core.parking.suspend(priority, Nanos.NEVER, register);
  }

  @Override
  public boolean suspend(P priority, Duration timeout, Consumer<Runnable> register) {
    return core.parking.suspend(priority, Nanos.of(timeout), register);
  }

  @Override
  public void reschedule(P priority) {
    core.parking.reschedule(priority);
  }

  @Override
  public void reschedule(P priority, Duration delay) {
    await(priority, Event.delay(delay));
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(P priority, Body<T, X> function)
      throws X {
    return Call.make(core, priority, function);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function)
      throws X {
    return Sections.blocking(function);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T unlocked(Body<T, X> function)
      throws X {
    return Sections.unlocked(core, function);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T shielded(
      Duration limit, Body<T, X> function) throws X {
    return Sections.shielded(Nanos.of(limit), function);
  }

  @Override
  public Thread thread(P priority, Runnable body) {
    return core.userThreads.start(priority, body);
  }

  @Override
  public Reservation reserveBlocking() {
    return core.auxiliaries.reserve();
  }

  @Override
  public Async async(P priority, Callable<Optional<Duration>> step) {
    return new AsyncTask(core, priority, step);
  }

  @Override
  public Condition condition() {
    return new WaitQueue(core);
  }

  @Override
  public ScheduledExecutorService executor(P priority) {
    return new PriorityExecutor(new TaskBackend(core, priority));
  }

  @Override
  public void closeChannel(SelectableChannel channel) throws IOException {
    try {
      channel.close();
    } finally {
      for (Worker worker : core.workers.all()) {
        worker.station.release(channel);
      }
    }
  }

  @Override
  public String toString() {
    return "Scheduler[" + settings.poolName() + "]";
  }

  private long deadlineAfter(Duration delay) {
    return Nanos.after(core.host.nowNanos(), Nanos.of(delay));
  }
}
