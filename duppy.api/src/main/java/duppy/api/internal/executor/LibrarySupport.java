package duppy.api.internal.executor;

import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Task;
import duppy.api.internal.admission.Abortable;
import duppy.api.internal.computation.ChannelWait;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.computation.Sections;
import duppy.api.internal.gate.Gates;
import duppy.api.internal.library.HeldPermits;
import duppy.api.internal.library.ReusableWait;
import duppy.api.internal.library.SchedulerSupport;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.ranked.RankedThreads;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.Chain;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Waits;
import duppy.api.internal.worker.Carrier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The one implementation of {@link SchedulerSupport}. */
public final class LibrarySupport implements SchedulerSupport<Object> {
  private final Parking parking;
  private final Tasks tasks;
  private final Waits waits;
  private final Synchronizers synchronizers;
  private final Gates gates;
  private final RankedThreads rankedThreads;
  private final AfterStop afterStop;
  private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();

  public LibrarySupport(
      Parking parking, Synchronizers synchronizers, Gates gates, RankedThreads rankedThreads) {
    this.gates = gates;
    this.rankedThreads = rankedThreads;
    this.parking = parking;
    tasks = parking.tasks();
    waits = parking.waits();
    this.synchronizers = synchronizers;
    afterStop = new AfterStop(tasks, waits.workers().threads);
  }

  public Gates gates() {
    return gates;
  }

  public Synchronizers synchronizers() {
    return synchronizers;
  }

  @Override
  public boolean inBlockingSection() {
    return Sections.isCallerBlocking();
  }

  @Override
  public List<Event> blockUntil(Event... events) {
    return parking.awaitOthers(events);
  }

  @Override
  public Handle submitStep(Object priority, Runnable step) {
    PriorityLevel level = tasks.levelOf(priority);
    Runner runner = Runner.current(tasks.state());
    Job caller = runner == null ? null : runner.running();
    if (caller != null) {
      level = level.partition.level(level.execution, caller.level.rank);
    }
    return tasks.resume(priority, level, 0, step);
  }

  @Override
  public Handle addStep(Task<Object> step) {
    return Chain.start(tasks, waits, step, false);
  }

  @Override
  public ReusableWait reusableWait() {
    return new ChannelWait(waits);
  }

  @Override
  public HeldPermits heldPermits(int count) {
    return synchronizers.newHeldPermits(count);
  }

  @Override
  public void report(Object priority, Throwable failure) {
    tasks.failures().report(priority, failure);
  }

  @Override
  public boolean holdsWorker() {
    return Carrier.of(Runner.current(tasks.state())) != null;
  }

  @Override
  public boolean isOutsider() {
    return Runner.current(tasks.state()) == null;
  }

  @Override
  public boolean hasRankedThreads() {
    return rankedThreads.isAnyAlive();
  }

  @Override
  public <T> T shared(Class<T> type, Supplier<T> maker) {
    Object known = shared.get(type);
    if (known == null) {
      T made = maker.get();
      known = Objects.requireNonNullElse(shared.putIfAbsent(type, made), made);
    }
    return type.cast(known);
  }

  @Override
  public void afterStop(Runnable action) {
    afterStop.add(action);
  }

  @Override
  public Handle onStop(Runnable action) {
    Objects.requireNonNull(action, "action");
    // No record, whose hash would depend on the user's objects.
    final class StopAction implements Abortable, Handle {
      private final AtomicBoolean claimed = new AtomicBoolean();

      @Override
      public void abort() {
        if (claimed.compareAndSet(false, true)) {
          tasks.unwinder().add(_ -> action.run());
          tasks.admission().deregister(this, null);
        }
      }

      @Override
      public boolean cancel() {
        boolean first = claimed.compareAndSet(false, true);
        if (first) {
          tasks.admission().deregister(this, null);
        }
        return first;
      }
    }
    StopAction pending = new StopAction();
    // Register before looking. A stop sets its flag and then visits the registered work.
    tasks.admission().register(pending);
    if (tasks.state().isClosed() && pending.cancel()) {
      action.run();
    }
    return pending;
  }
}
