package duppy.api.internal.ranked;

import duppy.api.internal.admission.Abortable;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.platform.BlockProbe;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Tracer;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.task.Tasks;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes one scheduler's ranked threads, knows those that are alive, and lets them go at a stop. */
public final class RankedThreads implements Abortable, Housekeeping {
  private static final String THREAD_NAME = "duppy-ranked";
  private static final Consumer<RankedThread> WAKE_IF_RUNNABLE = RankedThread::wakeIfRunnable;

  final Tasks tasks;
  final Tracer tracer;
  private final boolean poolTakesTurns;

  /** Only carriers and pinned threads change it, so none waits there behind a starved one. */
  private final Map<Thread, RankedThread> children = new ConcurrentHashMap<>();

  private final AliveList alive;
  private volatile boolean isRegistered;

  /** Set by a wake-up that found the stack too full even to look its thread up. */
  volatile boolean missedWakeUp;

  public RankedThreads(Tasks tasks, Tracer tracer, boolean poolTakesTurns) {
    this.tasks = tasks;
    this.tracer = tracer;
    alive = new AliveList(tasks.shared().chooser());
    this.poolTakesTurns = poolTakesTurns;
  }

  public ThreadFactory factory(Object priority) {
    FullStack.requireRoom();
    if (!tasks.platform().isRealTime()) {
      throw new IllegalStateException(
          "Ranked threads wait on the JDK's clock, so they cannot run in virtual time. Use a computation, or a real scheduler.");
    }
    if (poolTakesTurns) {
      throw new IllegalStateException(
          "Pool %s runs one body at a time, so a task that waited for a ranked thread would deadlock. Use the domains or the growing pool."
              .formatted(tasks.shared().partitions().poolName()));
    }
    return factoryOnAnyPlatform(priority);
  }

  /** The stress tests call this, on a platform whose clock stands still. */
  public ThreadFactory factoryOnAnyPlatform(Object priority) {
    PriorityLevel level = tasks.levelOf(priority);

    SelfCheck.requirePass();
    BlockProbe.prepare();
    if (!isRegistered) {
      // Register before looking. A stop sets its flag and then visits the registered work.
      try (var _ = VirtualThreads.pin()) {
        tasks.admission().register(this);
      }
      isRegistered = true;
      if (tasks.state().isClosed()) {
        abort();
      }
    }
    return body -> {
      RankedThread ranked = new RankedThread(this, priority, level);
      return ranked.adopt(
          VirtualThreads.builder(ranked).name(THREAD_NAME).unstarted(wrap(priority, body)));
    };
  }

  private Runnable wrap(Object priority, Runnable body) {
    Objects.requireNonNull(body, "body");
    if (tasks.wrapper() == null) {
      return body;
    }
    Callable<?> wrapped = tasks.wrap(priority, Executors.callable(body));
    return () -> {
      try {
        wrapped.call();
      } catch (Exception failure) {
        Thread own = Thread.currentThread();
        own.getUncaughtExceptionHandler().uncaughtException(own, failure);
      }
    };
  }

  @Nullable RankedThread find(Thread thread) {
    return children.get(thread);
  }

  /** A thread that was made inside a ranked one is ranked if it is started inside one too. */
  @Nullable RankedThread adoptChild(Thread child) {
    if (VirtualThreads.wakeUpOf(child) == VirtualThreads.WakeUp.STARTED
        && Parkable.ofCaller() instanceof RankedThread parent
        && parent.owner.equals(this)
        && !tasks.state().isClosed()) {
      RankedThread ranked = new RankedThread(this, parent.priority(), parent.level());
      ranked.isChild = true;
      children.put(ranked.adopt(child), ranked);
      return ranked;
    }
    return null;
  }

  void register(RankedThread ranked) {
    alive.add(ranked);
    tasks.admission().count(ranked.level());
  }

  /** A second call does nothing. */
  void deregister(RankedThread ranked, Thread thread) {
    if (alive.remove(ranked)) {
      tasks.admission().release(ranked.level());
    }
    if (ranked.isChild) {
      children.remove(thread);
    }
  }

  /** After a stop their ends are not seen here, so this asks each thread. */
  public boolean isAnyAlive() {
    AtomicBoolean found = new AtomicBoolean();
    alive.forEach(ranked -> found.compareAndSet(false, ranked.isAlive()));
    return found.get();
  }

  @Override
  public void keep(long nowNanos) {
    if (missedWakeUp) {
      missedWakeUp = false;
      alive.forEach(WAKE_IF_RUNNABLE);
    }
  }

  @Override
  public boolean isPending() {
    return missedWakeUp;
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return tasks.shared().chooser().hasRankedThreads;
  }

  @Override
  public void abort() {
    keep(0);
    alive.forEach(RankedThread::abort);
    tasks.admission().deregister(this, null);
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    alive.forEach(ranked -> ranked.visitIfWaiting(visitor));
  }
}
