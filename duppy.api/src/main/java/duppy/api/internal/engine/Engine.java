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
import duppy.api.internal.computation.ConditionQueue;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.executor.LibrarySupport;
import duppy.api.internal.executor.PriorityExecutor;
import duppy.api.internal.gate.Gates;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.library.SchedulerSupport;
import duppy.api.internal.monitor.Management;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.AsyncTask;
import duppy.api.internal.task.Chain;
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
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Scheduler}. Each method calls the part that does the work. */
public class Engine<P> implements Scheduler<P> {
  final Wiring parts;
  private final @Nullable String mxBeanName;

  Engine(Wiring parts, @Nullable String mxBeanName) {
    this.parts = parts;
    this.mxBeanName = mxBeanName;
  }

  /** Makes another object for the same scheduler, for the testkit to add to. */
  protected Engine(Engine<P> original) {
    this(original.parts, original.mxBeanName);
  }

  /** Finds the engine behind a scheduler. A wrapper leads to it by the conditions that it makes. */
  @SuppressWarnings("unchecked") // The engine takes any object as a priority.
  public static <P> SchedulerSupport<P> supportOf(Scheduler<P> scheduler) {
    // A spy is a copy, and has the parts. A mock of this class has none.
    if (scheduler instanceof Engine<P> engine && engine.parts != null) {
      return (SchedulerSupport<P>) engine.parts.support;
    }
    if (scheduler.condition() instanceof ConditionQueue condition) {
      return (SchedulerSupport<P>) condition.support;
    }
    throw new IllegalArgumentException(
        scheduler
            + " leads to no scheduler that Scheduler.builder made. A wrapper must return the"
            + " condition() of its delegate unchanged. In place of a mock, use a spy or the"
            + " testkit's VirtualScheduler.");
  }

  public static Synchronizers syncOf(Scheduler<?> scheduler) {
    return ((LibrarySupport) (SchedulerSupport<?>) supportOf(scheduler)).synchronizers();
  }

  public static Gates gatesOf(Scheduler<?> scheduler) {
    return ((LibrarySupport) (SchedulerSupport<?>) supportOf(scheduler)).gates();
  }

  public EngineView view() {
    return parts.view;
  }

  @Override
  public void start() {
    FullStack.requireRoom();
    parts.lifecycle.start(() -> {
      Runnable unregister = mxBeanName == null ? () -> {} : Management.register(mxBeanName, this);
      parts.lateTicks.starting();
      Runnable endRecording = parts.tracer.recordGates(parts.gates::counts);
      return () -> {
        endRecording.run();
        unregister.run();
      };
    });
  }

  @Override
  public boolean started() {
    return parts.shared.state().wasStarted();
  }

  @Override
  public void stop() {
    FullStack.requireRoom();
    parts.lifecycle.stop(Nanos.NEVER);
  }

  @Override
  @SuppressWarnings("unchecked") // Every priority came in as a P.
  public List<RunningTask<P>> stop(Duration grace) {
    FullStack.requireRoom();
    return (List<RunningTask<P>>) (List<?>) parts.lifecycle.stop(deadlineAfter(grace));
  }

  @Override
  public boolean drain(Duration grace) {
    FullStack.requireRoom();
    return parts.drain.run(deadlineAfter(grace));
  }

  @Override
  public boolean awaitTermination(Duration timeout) throws InterruptedException {
    return parts.lifecycle.awaitTermination(deadlineAfter(timeout));
  }

  @Override
  public void close() {
    FullStack.requireRoom();
    if (parts.lifecycle.close()) {
      stop();
    }
  }

  @Override
  public Duration now() {
    return Duration.ofNanos(parts.shared.platform().nowNanos());
  }

  @Override
  public Snapshot snapshot() {
    FullStack.requireRoom();
    return parts.inspector.snapshot();
  }

  @Override
  public String dump() {
    FullStack.requireRoom();
    return parts.inspector.dump();
  }

  @Override
  public Handle add(Task<P> task) {
    return Chain.start(parts.tasks, parts.waits, task, true);
  }

  @Override
  public Handle submit(P priority, Runnable body) {
    return parts.tasks.submit(priority, 0, body);
  }

  @Override
  public Handle schedule(P priority, Duration delay, Runnable body) {
    return parts.tasks.submit(priority, Nanos.of(delay), body);
  }

  @Override
  public Handle every(P priority, Duration period, Tick.Missed missed, Tick.Handler handler) {
    return new Ticker(parts.tasks, parts.lateTicks, priority, period, missed).start(handler);
  }

  @Override
  public <T extends @Nullable Object> Computation<T> run(P priority, Callable<T> body) {
    return parts.computations.run(priority, body);
  }

  @Override
  public <T extends @Nullable Object> Computation<T> spawn(P priority, Callable<T> body) {
    return parts.computations.spawn(priority, body);
  }

  @Override
  public boolean inComputation() {
    return parts.parking.inComputation();
  }

  @Override
  public List<Event> await(P priority, Event... events) {
    return parts.parking.await(Objects.requireNonNull(priority, "priority"), events);
  }

  @Override
  public List<Event> await(Event... events) {
    return parts.parking.await(null, events);
  }

  @Override
  public void suspend(P priority, Consumer<Runnable> register) {
    parts.parking.suspend(priority, Nanos.NEVER, register);
  }

  @Override
  public boolean suspend(P priority, Duration timeout, Consumer<Runnable> register) {
    return parts.parking.suspend(priority, Nanos.of(timeout), register);
  }

  @Override
  public void reschedule(P priority) {
    parts.parking.reschedule(Objects.requireNonNull(priority, "priority"));
  }

  @Override
  public void reschedule(P priority, Duration delay) {
    await(priority, Event.delay(delay));
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(P priority, Body<T, X> function)
      throws X {
    return Call.make(parts.parking, parts.tasks, priority, function);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function)
      throws X {
    return Sections.blocking(function);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T unlocked(Body<T, X> function)
      throws X {
    return Sections.unlocked(parts.shared.state(), function);
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T shielded(
      Duration limit, Body<T, X> function) throws X {
    return Sections.shielded(parts.parking, parts.tasks, Nanos.of(limit), function);
  }

  @Override
  public Thread thread(P priority, Runnable body) {
    return parts.userThreads.start(priority, body);
  }

  @Override
  public ThreadFactory threadFactory(P priority) {
    return parts.rankedThreads.factory(priority);
  }

  @Override
  @SuppressWarnings("unchecked") // Every priority came in as a P.
  public Optional<P> currentPriority() {
    return (Optional<P>) parts.parking.currentPriority();
  }

  @Override
  public boolean admits(P priority) {
    return parts.tasks.admission().admits(priority);
  }

  @Override
  public void checkpoint() {
    parts.checkpoints.pass();
  }

  @Override
  public Reservation reserveBlocking() {
    FullStack.requireRoom();
    return parts.workers.blockingPool.reserve();
  }

  @Override
  public Async async(P priority, Callable<Optional<Duration>> step) {
    return new AsyncTask(parts.tasks, priority, step);
  }

  @Override
  public Condition condition() {
    return new ConditionQueue(parts.shared.platform(), parts.parking, parts.support);
  }

  @Override
  public ScheduledExecutorService executor(P priority) {
    return new PriorityExecutor(parts.tasks, parts.support, priority);
  }

  @Override
  public void closeChannel(SelectableChannel channel) throws IOException {
    FullStack.requireRoomToEnd();
    try (var _ = VirtualThreads.pin()) {
      try {
        channel.close();
      } finally {
        for (Worker worker : parts.workers.all()) {
          worker.driver.release(channel);
        }
      }
    }
  }

  @Override
  public String toString() {
    return "Scheduler[" + parts.shared.partitions().poolName() + "]";
  }

  private long deadlineAfter(Duration delay) {
    return Nanos.after(parts.shared.platform().nowNanos(), Nanos.of(delay));
  }
}
