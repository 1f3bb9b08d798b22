package duppy.api.internal.runner;

import duppy.api.RunningTask;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Joins;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Starts a scheduler's threads and keeps their runners, so that a stop can wait for them all. */
public final class ThreadRegistry implements Housekeeping {
  private static final AtomicInteger SCHEDULERS = new AtomicInteger();
  private static final Predicate<Runner> HAS_ENDED = ThreadRegistry::hasEnded;
  private static final int STARTS_BETWEEN_SWEEPS = 256;

  public final String namePrefix = "duppy-" + SCHEDULERS.incrementAndGet() + "-";
  public final Runner.Context context;
  private final EventThreadWaker waker;
  private final ClassLoader classLoader;
  private final boolean daemon;
  private final Set<Runner> runners = ConcurrentHashMap.newKeySet();
  private final AtomicInteger made = new AtomicInteger();
  private boolean closed;

  public ThreadRegistry(
      Runner.Context context, EventThreadWaker waker, ClassLoader classLoader, boolean daemon) {
    this.daemon = daemon;
    this.context = context;
    this.waker = waker;
    this.classLoader = classLoader;
  }

  public EngineThread create(Platform.Role role, Consumer<Runner> body) {
    int number = made.incrementAndGet();
    String name = namePrefix + role.name().toLowerCase(Locale.ROOT) + "-" + number;
    EngineThread thread =
        new EngineThread(name, own -> new Runner(context, own, role), own -> run(own, body));
    // These two can exist before start, when nothing should keep the JVM alive.
    thread.setDaemon(daemon || role == Platform.Role.SPARE || role == Platform.Role.REPORTER);
    thread.setContextClassLoader(classLoader);
    return thread;
  }

  private void run(EngineThread thread, Consumer<Runner> body) {
    context.platform().threadBegan();
    try {
      body.accept(thread.runner);
    } finally {
      thread.finished = true;
      tellStop();
      context.platform().threadEnded();
    }
  }

  /**
   * Starts a thread that was made by {@link #create}.
   *
   * @throws RejectedExecutionException once the stop is complete
   * @throws OutOfMemoryError if the system has no thread to give
   */
  public void start(EngineThread thread) {
    // The event thread takes this monitor too, and so must not queue behind a ranked thread.
    try (var _ = VirtualThreads.pin()) {
      synchronized (this) {
        if (closed) {
          throw RunState.stopped();
        }
        runners.add(thread.runner);
      }
    }
    try {
      context.platform().start(thread, thread.runner.role);
    } catch (Throwable failure) {
      runners.remove(thread.runner);
      tellStop();
      throw failure;
    }
    // Before start there is no event thread to do this.
    if (made.get() % STARTS_BETWEEN_SWEEPS == 0) {
      keep(0);
    }
  }

  /** Runs {@code body} on the calling thread, with a runner that a stop waits for. */
  public void runOnCaller(Consumer<Runner> body) {
    Runner runner = new Runner(context, Thread.currentThread(), Platform.Role.SPARE);
    runners.add(runner);
    try {
      body.accept(runner);
    } finally {
      runners.remove(runner);
      tellStop();
    }
  }

  public Collection<Runner> runners() {
    return runners;
  }

  /** Describes the jobs of the chosen runners, the longest-running first. */
  public List<RunningTask<Object>> describe(Predicate<Runner> chosen) {
    return runners.stream()
        .filter(chosen)
        .flatMap(runner -> runner.describe().stream())
        .sorted(Comparator.comparing(RunningTask<Object>::duration).reversed())
        .toList();
  }

  /** Interrupts every running job, and returns them as they were just before. */
  public List<RunningTask<Object>> interruptAll() {
    List<RunningTask<Object>> running = describe(_ -> true);
    runners.stream().flatMap(Runner::busyThreads).forEach(Thread::interrupt);
    return running;
  }

  /** Forgets the threads that have ended. */
  @Override
  public void keep(long nowNanos) {
    runners.removeIf(HAS_ENDED);
  }

  private static boolean hasEnded(Runner runner) {
    return isFinished(runner) && !runner.thread.isAlive();
  }

  /** If only the event thread is still at work, refuses new threads and joins the others. */
  public boolean tryClose(boolean hasExitingJob) {
    synchronized (this) {
      if (!runners.stream().allMatch(each -> isFinished(each) || isExcused(each, hasExitingJob))) {
        return false;
      }
      closed = true;
    }
    runners.stream().filter(ThreadRegistry::isFinished).forEach(each -> Joins.join(each.thread));
    runners.clear();
    return true;
  }

  private void tellStop() {
    if (context.state().isClosed()) {
      waker.wake();
    }
  }

  /** A spare thread may be the carrier of the exiting job. */
  private static boolean isExcused(Runner runner, boolean hasExitingJob) {
    return runner.role == Platform.Role.EVENTS
        || runner.isAbandoned
        || (hasExitingJob && runner.role == Platform.Role.SPARE && runner.running() == null);
  }

  private static boolean isFinished(Runner runner) {
    return runner.thread instanceof EngineThread own && own.finished;
  }
}
