package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runtime.Abortable;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.StackProbe;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ways to wait. Each parks a computation, or inside {@code blocking} blocks the thread. */
public record Parking(
    Platform platform, RunState state, Tasks tasks, Waits waits, Admission admission) {
  public boolean inComputation() {
    ComputationJob<?> computation = ComputationJob.unfinishedCaller();
    return computation != null && computation.owner.state().equals(state);
  }

  /** Without a priority, the computation keeps its own. */
  public List<Event> await(@Nullable Object priority, Event... events) {
    ComputationJob<?> computation = parker();
    PriorityLevel level = priority != null ? tasks.levelOf(priority) : ownLevel(computation);
    Wait wait = newWait(computation, level);
    try {
      wait.on(events, level == null ? null : level.partition);
      waitOut(computation, wait, priority, level);
      return wait.occurred();
    } finally {
      wait.close();
    }
  }

  /** Returns whether the resumer came before the timeout. */
  public boolean suspend(Object priority, long timeoutNanos, Consumer<Runnable> register) {
    ComputationJob<?> computation = parker();
    PriorityLevel level = tasks.levelOf(priority);
    Wait wait = newWait(computation, level);
    try {
      long now = timeoutNanos == Nanos.NEVER ? 0 : platform.nowNanos();
      register.accept(wait::resume);
      wait.until(Nanos.after(now, timeoutNanos), now);
      waitOut(computation, wait, priority, level);
      return wait.wasResumed();
    } finally {
      wait.close();
    }
  }

  public void reschedule(Object priority) {
    ComputationJob<?> computation = parker();
    PriorityLevel level = tasks.levelOf(priority);
    if (computation != null) {
      computation.park(null, priority, level);
      if (computation.mustUnwind()) {
        throw computation.cancellation();
      }
    }
  }

  /**
   * Returns the computation to park, or null if the caller is to block.
   *
   * @throws IllegalStateException if it may do neither
   * @throws Cancelled if it may no longer wait
   */
  @Nullable ComputationJob<?> parker() {
    ComputationJob<?> computation = ComputationJob.unfinishedCaller();
    boolean blocking = Sections.isCallerBlocking();
    if (!blocking && computation == null) {
      throw new IllegalStateException(
          "Only a computation can park. Start one with run or spawn, or wait inside blocking.");
    }
    if (computation != null) {
      if (computation.mustUnwind()) {
        throw computation.cancellation();
      }
      if (!blocking && !computation.owner.state().equals(state)) {
        throw new IllegalStateException(
            "This computation belongs to another scheduler. Park on that one, or use blocking.");
      }
    }
    if (blocking) {
      if (state.isClosed()) {
        throw stopped();
      }
      return null;
    }
    if (computation != null && computation.owner.engine() == ComputationEngine.PORTABLE) {
      StackProbe.requireRoom();
    }
    return computation;
  }

  Wait newWait(@Nullable ComputationJob<?> parker) {
    return newWait(parker, ownLevel(parker));
  }

  private Wait newWait(@Nullable ComputationJob<?> parker, @Nullable PriorityLevel level) {
    return parker != null
        ? waits.releasing(parker, Objects.requireNonNull(level))
        : waits.blockingCaller();
  }

  /** Waits at the caller's own priority. */
  void waitOut(@Nullable ComputationJob<?> parker, Wait wait) {
    waitOut(parker, wait, null, ownLevel(parker));
  }

  private void waitOut(
      @Nullable ComputationJob<?> parker,
      Wait wait,
      @Nullable Object priority,
      @Nullable PriorityLevel level) {
    if (parker == null) {
      block(wait);
      return;
    }
    parker.park(wait, priority != null ? priority : parker.priority, Objects.requireNonNull(level));
    // A cancel that came after the event still wins: no later step may start.
    if (wait.wasAborted() || parker.mustUnwind()) {
      throw parker.cancellation();
    }
  }

  private void block(Wait wait) {
    ComputationJob<?> computation = ComputationJob.unfinishedCaller();
    Abortable blocked = wait::abort;
    admission.register(blocked);
    // On the threads pool, what it waits for may need another body to run.
    Runner runner = Runner.current(state);
    boolean unlocked = runner != null && !wait.hasEnded() && runner.unlock();
    try {
      if (state.isClosed()) {
        wait.abort();
      }
      if (computation != null) {
        computation.block(wait);
      } else {
        wait.block();
      }
    } finally {
      admission.deregister(blocked, false);
      if (runner != null && unlocked) {
        runner.relock();
      }
    }
    if (computation != null && (wait.wasAborted() || computation.mustUnwind())) {
      throw computation.cancellation();
    }
    if (wait.wasAborted()) {
      throw stopped();
    }
  }

  private static @Nullable PriorityLevel ownLevel(@Nullable ComputationJob<?> parker) {
    return parker == null ? null : parker.level;
  }

  private static Cancelled stopped() {
    return new Cancelled("The scheduler stopped.");
  }
}
