package duppy.api.internal.thread;

import duppy.api.internal.computation.Fiber;
import duppy.api.internal.engine.Core;
import duppy.api.internal.monitor.JfrRepair;
import duppy.api.internal.monitor.Sighting;
import duppy.api.internal.monitor.Tracer;
import duppy.api.internal.ready.Job;
import duppy.api.internal.support.Handles;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.worker.Worker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place where bodies run, one at a time: it puts the pool's hooks around each, reports its
 * failure, and shows the event thread what is running. A computation uses the seat that resumed it.
 */
public final class Seat {
  private static final int STEPS_PER_STAGE = 1024;

  public final Core core;
  public final Host.Role role;
  public final @Nullable Worker worker;
  public final Sighting sighting = new Sighting();
  private final Thread thread;

  /** Whether nothing goes around a body: no hook of the pool, and no tracing. */
  private final boolean plain;

  private volatile Stage stage = new Stage(0);

  /** A computation whose first slice borrows this seat from the current job. */
  private volatile @Nullable Job guest;

  /** Whether the running body has left the pool's hooks for a while. */
  private volatile boolean unlocked;

  /** Whether a computation was mounted on this thread since it last ran a plain body. */
  public boolean carriedVirtualThread;

  /** Set by a stop, if the body has called {@code System.exit} and so will never end. */
  public boolean exiting;

  public Seat(Core core, Thread thread, Host.Role role, @Nullable Worker worker) {
    this.core = core;
    this.thread = thread;
    this.role = role;
    this.worker = worker;
    plain = !core.hooked && core.tracer == null;
  }

  /** Returns the seat that the calling code occupies, of any scheduler. */
  public static @Nullable Seat ofCaller() {
    if (Thread.currentThread() instanceof EngineThread own) {
      return own.seat;
    }
    Fiber<?> fiber = Fiber.current();
    return fiber == null ? null : fiber.seat();
  }

  /** Runs a job, or drops it if the scheduler is stopping. It throws nothing. */
  public void execute(Job job) {
    if (!plain || core.lifecycle.isStopping()) {
      execute(job, true);
      return;
    }
    Object priority = job.priority;
    try {
      begin(job);
      job.run(this);
    } catch (Throwable failure) {
      core.failures.report(priority, failure);
    }
    showNothing();
  }

  /** Runs a job even though the scheduler is stopping. */
  public void executeRegardless(Job job) {
    execute(job, false);
  }

  private void execute(Job job, boolean droppable) {
    // Once a computation has parked it may run elsewhere and change these, so read them first.
    Object priority = job.priority;
    enter(priority, job.route.rank);
    try {
      if (droppable && core.lifecycle.isStopping()) {
        job.drop();
      } else {
        run(job);
      }
    } catch (Throwable failure) {
      core.failures.report(priority, failure);
    } finally {
      showNothing();
      if (unlocked) {
        unlocked = false;
      } else {
        leave(priority);
      }
    }
  }

  /** Notes that {@code job} starts to run here. */
  public void begin(Job job) {
    if (job.readyStamp != 0) {
      core.lateness.record(job, core.host.nowNanos());
    }
    if (carriedVirtualThread && !(job instanceof Fiber)) {
      repairJfr();
    }
    show(job);
  }

  /** Keeps JFR from dropping the next event of this thread. */
  public void repairJfr() {
    if (carriedVirtualThread) {
      carriedVirtualThread = false;
      JfrRepair.afterVirtualThread();
    }
  }

  /** Returns whether the code that runs here has called {@code System.exit}. */
  public boolean hasCalledExit() {
    Job job = running();
    return JvmExit.wasCalledBy(thread) || (job != null && JvmExit.wasCalledBy(job.threadOn(this)));
  }

  private void run(Job job) throws Exception {
    begin(job);
    Tracer tracer = core.tracer;
    if (tracer == null) {
      job.run(this);
    } else {
      tracer.run(job, this);
    }
  }

  /** Makes {@code job} what this seat is seen to run. */
  public void show(Job job) {
    Stage shown = stage;
    int steps = shown.steps + 1;
    if ((steps & (STEPS_PER_STAGE - 1)) == 0) {
      shown = renewStage();
    }
    Stage.STEPS.setRelease(shown, steps);
    Stage.CURRENT.setRelease(shown, job);
  }

  private Stage renewStage() {
    try {
      stage = new Stage(stage.steps);
    } catch (OutOfMemoryError full) {
      // The old one is only slower, and a throw would lose the job.
    }
    return stage;
  }

  public void showNothing() {
    Stage.CURRENT.setRelease(stage, (Job) null);
  }

  /**
   * Shows {@code borrower} in place of the current job during its slice, and keeps the turn after
   * it.
   */
  public void lend(Job borrower, Runnable slice) {
    Job outer = guest;
    guest = borrower;
    try {
      slice.run();
    } finally {
      guest = outer;
      relock();
    }
  }

  public boolean isLent() {
    return guest != null;
  }

  /** Returns whether a body is running here inside the pool's hooks. */
  public boolean holdsTurn() {
    return stage.current != null && !unlocked && role != Host.Role.USER;
  }

  /** Leaves the pool's hooks, and returns whether the body was inside them. */
  public boolean unlock() {
    Job job = stage.current;
    if (job == null || !core.hooked || !holdsTurn()) {
      return false;
    }
    unlocked = true;
    leave(job.priority);
    return true;
  }

  public void relock() {
    Job job = stage.current;
    if (job != null && unlocked) {
      enter(job.priority, job.route.rank);
      if (core.settings.runsThreadedInPlace()) {
        // The time outside the turn was no stall, so count from here.
        show(job);
      }
      unlocked = false;
    }
  }

  /** Returns the job whose code is running here. */
  public @Nullable Job running() {
    Job borrower = guest;
    return borrower != null ? borrower : stage.current;
  }

  /** Interrupts the body that runs here, and the one that has lent it the seat. */
  public void interrupt() {
    Stream.of(stage.current, guest)
        .filter(Objects::nonNull)
        .forEach(job -> job.threadOn(this).interrupt());
  }

  /** Changes whenever a body starts. */
  public int steps() {
    return stage.steps;
  }

  public Thread thread() {
    return thread;
  }

  private void enter(Object priority, int rank) {
    try {
      core.settings.enter(priority, rank);
    } catch (Throwable failure) {
      core.failures.report(priority, failure);
    }
  }

  private void leave(Object priority) {
    try {
      core.settings.leave(priority);
    } catch (Throwable failure) {
      core.failures.report(priority, failure);
    }
  }

  /**
   * What is running, written without a fence for the event thread to glance at. A busy seat keeps
   * replacing it, so that it stays young and G1 adds no fence of its own.
   */
  private static final class Stage {
    static final VarHandle CURRENT = Handles.field(MethodHandles.lookup(), "current", Job.class);
    static final VarHandle STEPS = Handles.field(MethodHandles.lookup(), "steps", int.class);

    volatile @Nullable Job current;
    volatile int steps;

    Stage(int steps) {
      this.steps = steps;
    }
  }
}
