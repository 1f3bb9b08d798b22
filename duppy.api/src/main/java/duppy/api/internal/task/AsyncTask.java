package duppy.api.internal.task;

import duppy.api.Async;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A task that sleeps between runs. Asleep, it is in no queue and costs the scheduler nothing. */
public final class AsyncTask implements Async {
  private static final BiConsumer<AsyncTask, Optional<Duration>> FINISH = AsyncTask::finish;

  // ASLEEP | DELAYED -> READY     wakeUp
  // READY | DELAYED -> RUNNING    the run begins
  // RUNNING -> WOKEN              wakeUp
  // RUNNING -> ASLEEP | DELAYED   the run ends, by its answer
  // WOKEN -> READY                the run ends
  // any -> STOPPED                stop
  private enum State {
    ASLEEP,
    DELAYED,
    READY,
    RUNNING,
    WOKEN,
    STOPPED
  }

  /** One run of the step. It does nothing if a wake-up has replaced it. */
  private final class Run {
    final OneShot task = new OneShot(tasks, priority, level, () -> run(this));
  }

  private final Tasks tasks;
  private final Object priority;
  private final PriorityLevel level;
  private final Callable<Optional<Duration>> step;

  // Guarded by this, which also orders a wake-up before the run that follows it.
  private State state = State.ASLEEP;
  private @Nullable Run nextRun;

  public AsyncTask(Tasks tasks, Object priority, Callable<Optional<Duration>> step) {
    this.tasks = tasks;
    this.priority = priority;
    level = tasks.levelOf(priority);
    this.step = tasks.wrap(priority, step);
    tasks.state().requireTakesNewWork();
  }

  @Override
  public void wakeUp() {
    FullStack.requireRoom();
    // A ranked thread that left its carrier with the monitor would hold up the worker of the run.
    try (var _ = VirtualThreads.pin()) {
      markWoken();
    }
  }

  private synchronized void markWoken() {
    requireNotStopped();
    tasks.state().requireTakesNewWork();
    switch (state) {
      case ASLEEP, DELAYED -> {
        // A drain may yet refuse this run, and must not miss the delayed one meanwhile.
        Run now = new Run();
        tasks.confirm(now.task.startAfter(0));
        cancelNextRun();
        nextRun = now;
        state = State.READY;
      }
      case RUNNING -> state = State.WOKEN;
      case READY, WOKEN, STOPPED -> {}
    }
  }

  @Override
  public void stop() {
    FullStack.requireRoomToEnd();
    try (var _ = VirtualThreads.pin()) {
      markStopped();
    }
  }

  private synchronized void markStopped() {
    requireNotStopped();
    state = State.STOPPED;
    cancelNextRun();
  }

  private void cancelNextRun() {
    if (nextRun != null) {
      nextRun.task.withdraw();
    }
  }

  private void run(Run run) {
    if (!begin(run)) {
      return;
    }
    Optional<Duration> again = Optional.empty();
    try {
      again =
          Objects.requireNonNull(step.call(), "An async step returned null. Return an Optional.");
    } catch (Throwable failure) {
      tasks.failures().report(priority, failure);
    }
    FullHeap.untilDone(FINISH, this, again);
  }

  private synchronized boolean begin(Run run) {
    if (state == State.STOPPED || !run.equals(nextRun)) {
      return false;
    }
    state = State.RUNNING;
    return true;
  }

  private synchronized void finish(Optional<Duration> again) {
    if (state == State.STOPPED || tasks.state().isClosed()) {
      return;
    }
    if (state == State.WOKEN) {
      runAfter(0);
    } else if (again.isPresent()) {
      runAfter(Nanos.of(again.get()));
    } else {
      state = State.ASLEEP;
    }
  }

  private void runAfter(long delayNanos) {
    // Started first, so that a full heap changes nothing.
    Run next = new Run();
    next.task.startAfter(delayNanos);
    nextRun = next;
    state = delayNanos == 0 ? State.READY : State.DELAYED;
  }

  private void requireNotStopped() {
    if (state == State.STOPPED) {
      throw new IllegalStateException("This async task was stopped. Make a new one.");
    }
  }
}
