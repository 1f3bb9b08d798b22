package duppy.api.internal.task;

import duppy.api.Async;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.Nanos;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A task that sleeps between runs. Asleep, it is in no queue and costs the scheduler nothing. */
public final class AsyncTask implements Async {
  // ASLEEP -> READY               wakeUp
  // DELAYED -> READY              wakeUp, if it cancels the delayed run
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

  private final Tasks tasks;
  private final Object priority;
  private final PriorityLevel level;
  private final Callable<Optional<Duration>> step;

  // Guarded by this, which also orders a wake-up before the run that follows it.
  private State state = State.ASLEEP;
  private @Nullable OneShot nextRun;

  public AsyncTask(Tasks tasks, Object priority, Callable<Optional<Duration>> step) {
    this.tasks = tasks;
    this.priority = priority;
    level = tasks.levelOf(priority);
    this.step = tasks.wrap(priority, step);
    tasks.state().requireTakesNewWork();
  }

  @Override
  public synchronized void wakeUp() {
    requireNotStopped();
    tasks.state().requireTakesNewWork();
    boolean wasAsleep = state == State.ASLEEP;
    switch (state) {
      case ASLEEP -> runAfter(0);
      case DELAYED -> {
        if (Objects.requireNonNull(nextRun).cancel()) {
          runAfter(0);
        }
      }
      case RUNNING -> state = State.WOKEN;
      case READY, WOKEN, STOPPED -> {}
    }
    if (wasAsleep
        && tasks.state().drainRefusesCaller()
        && Objects.requireNonNull(nextRun).cancel()) {
      // A drain has begun meanwhile, and may have missed this run.
      state = State.ASLEEP;
      throw tasks.state().refusal();
    }
  }

  @Override
  public synchronized void stop() {
    requireNotStopped();
    state = State.STOPPED;
    if (nextRun != null) {
      nextRun.cancel();
    }
  }

  private void run() {
    if (!begin()) {
      return;
    }
    Optional<Duration> again = Optional.empty();
    try {
      again =
          Objects.requireNonNull(step.call(), "An async step returned null. Return an Optional.");
    } catch (Throwable failure) {
      tasks.failures().report(priority, failure);
    }
    finish(again);
  }

  private synchronized boolean begin() {
    if (state == State.STOPPED) {
      return false;
    }
    state = State.RUNNING;
    return true;
  }

  private synchronized void finish(Optional<Duration> again) {
    if (state == State.STOPPED || tasks.state().isClosed()) {
      return;
    }
    boolean woken = state == State.WOKEN;
    state = State.ASLEEP;
    if (woken) {
      runAfter(0);
    } else if (again.isPresent()) {
      runAfter(Nanos.of(again.get()));
    }
  }

  private void runAfter(long delayNanos) {
    OneShot run = new OneShot(tasks, priority, level, this::run);
    state = delayNanos == 0 ? State.READY : State.DELAYED;
    nextRun = run;
    run.startAfter(delayNanos);
  }

  private void requireNotStopped() {
    if (state == State.STOPPED) {
      throw new IllegalStateException("This async task was stopped. Make a new one.");
    }
  }
}
