package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.runtime.Abortable;
import duppy.api.internal.runtime.Dispatcher;
import duppy.api.internal.runtime.EventThreadWaker;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.ThreadRegistry;
import duppy.api.internal.runtime.Tracer;
import duppy.api.internal.runtime.Waiting;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.timer.Timers;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one scheduler's ranked threads, knows those that are alive, and lets them go at a stop. */
public final class RankedThreads implements Abortable, Housekeeping {
  private static final String THREAD_NAME = "duppy-ranked";

  final RunState state;
  final Tasks tasks;
  final ReadyQueue ready;
  final Tracer tracer;
  final PriorityInheritance inheritance;

  private final List<IndexedSet<RankedThread>> byUrgency =
      Stream.generate(IndexedSet<RankedThread>::new).limit(Timers.URGENCIES).toList();
  private final EventThreadWaker waker;
  private final boolean poolTakesTurns;

  /** Null until the first factory is made. */
  private volatile @Nullable ThreadScheduler scheduler;

  public RankedThreads(
      Tasks tasks,
      ReadyQueue ready,
      ThreadRegistry threads,
      EventThreadWaker waker,
      Tracer tracer,
      boolean poolTakesTurns) {
    this.state = tasks.state();
    this.tasks = tasks;
    this.ready = ready;
    this.waker = waker;
    this.tracer = tracer;
    this.poolTakesTurns = poolTakesTurns;
    inheritance = new PriorityInheritance(ready, tasks.dispatcher(), threads, byUrgency);
  }

  public ThreadFactory factory(Object priority) {
    if (!tasks.platform().isRealTime()) {
      throw new IllegalStateException(
          "Ranked threads wait on the JDK's clock, so they cannot run in virtual time. Use a computation, or a real scheduler.");
    }
    if (poolTakesTurns) {
      throw new IllegalStateException(
          "Pool %s runs one body at a time, so a task that waited for a ranked thread would deadlock. Use the domains or the growing pool."
              .formatted(tasks.partitions().poolName()));
    }
    return factoryOnAnyPlatform(priority);
  }

  /** The stress tests call this, on a platform whose clock stands still. */
  public ThreadFactory factoryOnAnyPlatform(Object priority) {
    PriorityLevel level = tasks.levelOf(priority);
    if (!SelfCheck.passes()) {
      throw new IllegalStateException(whyUnavailable());
    }
    ThreadScheduler known = scheduler;
    Executor chosen = known != null ? known : open();
    return body -> {
      Thread thread =
          VirtualThreads.builder(chosen).name(THREAD_NAME).unstarted(wrap(priority, body));
      RankedThread.adopt(thread, this, priority, level);
      return thread;
    };
  }

  /** Two callers may both get here, and either scheduler will do. */
  private ThreadScheduler open() {
    ThreadScheduler made = new ThreadScheduler(this);
    // Register before looking. A stop sets its flag and then visits the registered work.
    tasks.admission().register(this);
    scheduler = made;
    if (state.isClosed()) {
      abort();
    }
    return made;
  }

  private static String whyUnavailable() {
    return Object.class.getModule().isOpen("java.lang", RankedThreads.class.getModule())
        ? "Ranked threads failed their self-check: the virtual threads of Java "
            + Runtime.version()
            + " are not as Duppy expects."
        : "Ranked threads need java.lang to be open. Start the JVM with --add-opens java.base/java.lang=duppy.api, or --add-opens java.base/java.lang=ALL-UNNAMED on the class path. For an executable jar, put Add-Opens: java.base/java.lang in its manifest.";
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

  IndexedSet<RankedThread> listOf(PriorityLevel level) {
    return byUrgency.get(level.urgency);
  }

  /** Called by the thread itself. */
  void move(RankedThread thread, PriorityLevel from, PriorityLevel to) {
    // Unlisted, and waiting for a carrier, it would be missed by a stop.
    try (var _ = VirtualThreads.pin()) {
      listOf(from).remove(thread);
      try {
        listOf(to).add(thread);
      } catch (OutOfMemoryError full) {
        listOf(from).add(thread);
        throw full;
      }
    }
  }

  void enqueue(Stretch stretch) {
    tasks.dispatcher().enqueue(stretch, Dispatcher.NOW);
    // Publish before looking. A stop sets its flag and then releases the pending stretches.
    if (state.isClosed()) {
      stretch.drop();
    } else if (ready.needsSlot(stretch) && ready.ranksWaitingForSlots() != 0) {
      waker.ensureAlert();
    }
  }

  /** A hint of whether any is alive. */
  public boolean exist() {
    for (int urgency = 0; scheduler != null && urgency < Timers.URGENCIES; urgency++) {
      if (byUrgency.get(urgency).size() > 0) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    if (scheduler != null) {
      inheritance.round(nowNanos);
    }
  }

  @Override
  public void keep(long nowNanos) {
    if (scheduler != null) {
      byUrgency.forEach(IndexedSet::trim);
    }
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return exist();
  }

  @Override
  public void abort() {
    byUrgency.forEach(threads -> threads.close(RankedThread::release));

    tasks.admission().deregister(this, null);
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    byUrgency.forEach(threads -> threads.forEach(thread -> thread.visitIfWaiting(visitor)));
  }
}
