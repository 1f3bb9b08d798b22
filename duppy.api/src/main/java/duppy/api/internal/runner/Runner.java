package duppy.api.internal.runner;

import duppy.api.Pool;
import duppy.api.RunningTask;
import duppy.api.internal.jdk.JfrRepair;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.platform.BlockProbe;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.Stacks;
import duppy.api.ivar.IVar;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on one thread, one at a time. It puts the pool's hooks around each, reports its
 * failure, and shows other threads what is running. A computation uses the runner that resumed it.
 */
public final class Runner {
  /**
   * What a scheduler's runners share. It {@code isUnobserved} if no hook, tracer or band must see
   * each job. {@code cellWaiter} is how a job waits for a cell.
   */
  public record Context(
      Platform platform,
      RunState state,
      Pool<Object> pool,
      boolean threadedInPlace,
      boolean isUnobserved,
      Failures failures,
      LatenessSampler lateness,
      Tracer tracer,
      TickGate ticks,
      RoundClock rounds,
      Consumer<IVar<?>> cellWaiter) {}

  /** What a thread does for a worker. The layer above knows what that is. */
  public interface Duty {}

  public final Context context;
  public final Thread thread;
  public final Platform.Role role;
  public final TimeCharges charges;

  /** Set while this thread carries a worker, or ends the job from which that was handed on. */
  public volatile @Nullable Duty duty;

  /** Set by a stop, if the job has called {@code System.exit} and so will never end. */
  public boolean exiting;

  /** Set by a stop that no longer waits for it: its job is exiting, or is a long stretch. */
  public boolean isAbandoned;

  private volatile CurrentJob current = new CurrentJob();

  /** A computation whose first slice runs inside the current job. */
  private volatile @Nullable Job nested;

  /** Whether the running job has left the pool's hooks for a while. */
  private volatile boolean unlocked;

  private final List<Runnable> cleanUps = new ArrayList<>();
  private boolean mountedVirtualThread;

  // The event thread notes when it first saw each job, so that a job reads no clock.
  private volatile int seenCount;
  private volatile long seenSinceNanos = Nanos.NEVER;
  private @Nullable BlockProbe probe;
  private int probedCount;

  Runner(Context context, Thread thread, Platform.Role role) {
    this.context = context;
    this.thread = thread;
    this.role = role;
    charges = new TimeCharges(context.platform, context.rounds);
  }

  /**
   * Returns the runner of the calling code, of any scheduler. That of a ranked thread may be
   * another after anything that blocks.
   */
  public static @Nullable Runner current() {
    Thread caller = Thread.currentThread();
    if (caller instanceof EngineThread own) {
      return own.runner;
    }
    if (VirtualThreads.carrierOf(caller) instanceof EngineThread carrier
        && carrier.runner.current.job instanceof ThreadJob) {
      return carrier.runner;
    }
    VirtualJob job = VirtualJob.current();
    return job == null ? null : job.runner;
  }

  /** Returns the runner of the calling code, if it belongs to the scheduler with that state. */
  public static @Nullable Runner current(RunState state) {
    Runner runner = current();
    return runner != null && runner.context.state.equals(state) ? runner : null;
  }

  /** Runs a job. If it is {@code droppable}, a stop drops it instead. This throws nothing. */
  public void execute(Job job, boolean droppable) {
    // Once a computation has parked it may run elsewhere and change these, so read them first.
    Object priority = job.priority;
    PriorityLevel level = job.level;
    enter(job);
    if (level.band != null && job.lane() != Lane.GATE) {
      charges.begin(level);
    }
    try {
      if (!(droppable && context.state.isEnding() && dropOrHold(job))) {
        begin(job);
        context.tracer.run(job, this);
      }
    } catch (Throwable failure) {
      context.failures.reportOfTask(priority, failure);
    } finally {
      show(null);
      charges.end();
      while (!cleanUps.isEmpty()) {
        cleanUps.removeLast().run();
      }
      if (unlocked) {
        unlocked = false;
      } else {
        leave(priority);
      }
    }
  }

  /**
   * Called on this thread. The step must throw nothing, and runs once however often it is given.
   */
  public void afterJob(Runnable step) {
    if (!cleanUps.contains(step)) {
      cleanUps.add(step);
    }
  }

  /** Returns whether a stop has dropped the job, or a drain holds it back. */
  private boolean dropOrHold(Job job) {
    if (context.state.isStopping()) {
      job.drop();
      return true;
    }
    return context.ticks.holds(job);
  }

  /** Runs a slice of {@code job} inside the current job, within that one's hooks. */
  public void executeNested(VirtualJob job, Runnable slice) {
    Job outer = nested;
    job.runner = this;
    nested = job;
    try {
      slice.run();
    } finally {
      nested = outer;
      relock();
    }
  }

  /** Returns whether the current job may start the next one itself, with {@link #begin}. */
  public boolean maySwitchJobs() {
    return nested == null && !unlocked && context.isUnobserved && !context.state.isStopping();
  }

  /** Makes {@code job} the current one. */
  public void begin(Job job) {
    if (LatenessSampler.isSample(job)) {
      context.lateness.record(job);
    }
    if (job instanceof VirtualJob virtual) {
      // G1 fences a store into an old object, and this one seldom changes anything.
      if (!equals(virtual.runner)) {
        virtual.runner = this;
      }
    } else if (!(job instanceof ThreadJob)) {
      repairJfr();
    }
    show(job);
  }

  /** Sets what other threads see running here. */
  public void show(@Nullable Job job) {
    CurrentJob holder = current;
    if (job != null && holder.countJob()) {
      current = holder = holder.youngCopy();
    }
    holder.set(job);
  }

  public void noteMount() {
    mountedVirtualThread = true;
  }

  /** Keeps JFR from dropping the next event of this thread. */
  public void repairJfr() {
    if (mountedVirtualThread) {
      mountedVirtualThread = false;
      JfrRepair.afterVirtualThread();
    }
  }

  /** Returns whether a job is running here, between the pool's {@code enter} and {@code leave}. */
  public boolean isInsideHooks() {
    return current.job != null && !unlocked && role != Platform.Role.USER;
  }

  /** Leaves the pool's hooks, and returns whether the job was inside them. */
  public boolean unlock() {
    Job job = current.job;
    if (job == null || !isInsideHooks()) {
      return false;
    }
    unlocked = true;
    leave(job.priority);
    return true;
  }

  public void relock() {
    Job job = current.job;
    if (job != null && unlocked) {
      enter(job);
      if (context.threadedInPlace) {
        // Others could run meanwhile, so that time does not count towards a stall.
        show(job);
      }
      unlocked = false;
    }
  }

  /** Returns the job whose code is running here. */
  public @Nullable Job running() {
    Job inner = nested;
    return inner != null ? inner : current.job;
  }

  /** Returns the job that was taken to run here, even while another is nested in it. */
  public @Nullable Job outerJob() {
    return current.job;
  }

  /** Returns whether the code that runs here is a job's, and so may not simply block. */
  public boolean isInJob() {
    return running() != null && role != Platform.Role.USER;
  }

  /** Changes whenever a job starts. */
  public int jobCount() {
    return current.count;
  }

  /** For the event thread: notes the present job, and returns how long it has been seen. */
  public long observe(long nowNanos) {
    int count = jobCount();
    if (count != seenCount) {
      seenSinceNanos = nowNanos;
      seenCount = count;
    }
    return Math.max(0, nowNanos - seenSinceNanos);
  }

  /** For the event thread, in round after round: returns whether the code here is blocked. */
  public boolean isBlocked(long nowNanos) {
    if (probe == null || probedCount != jobCount()) {
      probedCount = jobCount();
      probe = new BlockProbe();
    }
    Job job = running();
    return probe.isBlocked(job == null ? thread : threadOf(job), nowNanos);
  }

  /** Returns nothing if no job runs here, or it ended while its stack was being taken. */
  public Optional<RunningTask<Object>> describe() {
    int count = jobCount();
    Job job = running();
    if (job == null) {
      return Optional.empty();
    }
    long age = count == seenCount ? Math.max(0, context.platform.nowNanos() - seenSinceNanos) : 0;
    List<StackTraceElement> stack = List.of(Stacks.of(threadOf(job)));
    var task = new RunningTask<>(job.priority, nameOf(job), Duration.ofNanos(age), stack);
    return jobCount() == count && job.equals(running()) ? Optional.of(task) : Optional.empty();
  }

  /** Returns the name of a ranked thread or a named computation, or else of this thread. */
  public String nameOf(Job job) {
    return Objects.requireNonNullElse(job.name(), thread.getName());
  }

  /** Returns the threads that run the code of the current job and of a nested one. */
  public Stream<Thread> busyThreads() {
    return Stream.of(current.job, nested).filter(Objects::nonNull).map(this::threadOf);
  }

  /** Returns the thread that runs the code of a job that is running here. */
  public Thread threadOf(Job job) {
    return Objects.requireNonNullElse(job.thread(), thread);
  }

  private void enter(Job job) {
    try {
      context.pool.enter(job.priority, job.level.rank);
    } catch (Throwable failure) {
      context.failures.report(job.priority, failure);
    }
  }

  private void leave(Object priority) {
    try {
      context.pool.leave(priority);
    } catch (Throwable failure) {
      context.failures.report(priority, failure);
    }
  }
}
