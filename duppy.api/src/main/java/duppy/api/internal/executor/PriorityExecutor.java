package duppy.api.internal.executor;

import duppy.api.Handle;
import duppy.api.internal.executor.TimedFuture.Repeat;
import duppy.api.internal.library.SchedulerSupport;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.task.Tasks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler at one priority, seen as an executor with a lifecycle of its own. Where the interface
 * leaves a choice, it does as a default {@code ScheduledThreadPoolExecutor} does: after a shutdown,
 * delayed tasks still run and periodic ones are cancelled.
 *
 * <p>The scheduler does not know its executors, so one that is no longer used needs no closing.
 */
public final class PriorityExecutor extends AbstractExecutorService
    implements ScheduledExecutorService {
  private final CommandList commands = new CommandList();
  final Tasks tasks;
  final Object priority;
  private final SchedulerSupport<?> support;

  public PriorityExecutor(Tasks tasks, SchedulerSupport<?> support, Object priority) {
    // A bad priority fails here, not at the first task.
    tasks.levelOf(priority);
    this.tasks = tasks;
    this.support = support;
    this.priority = priority;
  }

  @Override
  public void execute(Runnable body) {
    start(Objects.requireNonNull(body, "command"), 0, false);
  }

  /**
   * Puts a command into the list and then into the scheduler, or into neither. If it is {@code
   * resumed}, it continues work that was let in, and no limit refuses it.
   */
  void start(Runnable body, long delayNanos, boolean resumed) {
    FullStack.requireRoom();
    Command command = commands.add(body);
    if (command == null) {
      throw new RejectedExecutionException(
          tasks.state().isClosed()
              ? "This executor's scheduler has been stopped."
              : "This executor has been shut down. Get a new one from Scheduler.executor.");
    }
    if (body instanceof CommandFuture<?> future) {
      future.runBy(command);
    }
    try {
      if (resumed) {
        command.timedBy(tasks.resume(priority, tasks.levelOf(priority), delayNanos, command));
      } else if (delayNanos > 0) {
        command.timedBy(tasks.submit(priority, delayNanos, command));
      } else {
        command.queuedAs(tasks.submit(priority, 0, command));
      }
    } catch (RuntimeException | Error refusal) {
      // If a shutdownNow or a cancel took the command first, that is its one outcome.
      // A stop may have too, and the caller must hear of that.
      if (command.withdraw() || tasks.state().isEnding()) {
        throw refusal;
      }
    }
  }

  @Override
  public Future<?> submit(Runnable task) {
    return schedule(task, 0, TimeUnit.NANOSECONDS);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return submit(Executors.callable(task, result));
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    return schedule(task, 0, TimeUnit.NANOSECONDS);
  }

  @Override
  protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> task) {
    return new CommandFuture<>(task);
  }

  @Override
  protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable task, T result) {
    return new CommandFuture<>(Executors.callable(task, result));
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    try {
      return FirstSuccess.<T>among(tasks, this, Long.MAX_VALUE);
    } catch (TimeoutException e) {
      throw new AssertionError("292 years have passed", e);
    }
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return FirstSuccess.<T>among(tasks, this, Math.max(0, unit.toNanos(timeout)));
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable body, long delay, TimeUnit unit) {
    return schedule(Executors.callable(body), delay, unit);
  }

  @Override
  public <V extends @Nullable Object> ScheduledFuture<V> schedule(
      Callable<V> callable, long delay, TimeUnit unit) {
    return new TimedFuture<V>(this, callable, Repeat.NEVER, 0).startAfter(unit.toNanos(delay));
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable body, long initialDelay, long period, TimeUnit unit) {
    return repeat(Repeat.AT_FIXED_RATE, body, initialDelay, period, unit);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable body, long initialDelay, long delay, TimeUnit unit) {
    return repeat(Repeat.WITH_FIXED_DELAY, body, initialDelay, delay, unit);
  }

  private ScheduledFuture<?> repeat(
      Repeat repeat, Runnable body, long initialDelay, long period, TimeUnit unit) {
    if (period <= 0) {
      throw new IllegalArgumentException(
          "The time between runs must be positive, but is " + period + " " + unit + ".");
    }
    return new TimedFuture<>(this, Executors.callable(body), repeat, unit.toNanos(period))
        .startAfter(unit.toNanos(initialDelay));
  }

  @Override
  public void shutdown() {
    FullStack.requireRoom();
    commands.close();
    for (Command command : commands.unfinished()) {
      if (command.isPeriodic()) {
        // One that is running cancels itself, when its next run is refused.
        command.dropped();
      }
    }
  }

  @Override
  public List<Runnable> shutdownNow() {
    FullStack.requireRoom();
    commands.close();
    List<Runnable> neverStarted = new ArrayList<>();
    for (Command command : commands.unfinished()) {
      if (command.withdraw()) {
        neverStarted.add(command.body);
      }
    }
    commands.interruptRunning();
    return neverStarted;
  }

  @Override
  public boolean isShutdown() {
    if (!commands.isClosed() && tasks.state().isClosed()) {
      commands.close();
    }
    return commands.isClosed();
  }

  @Override
  public boolean isTerminated() {
    return isShutdown() && (commands.isFinished() || tasks.state().isTerminated());
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    if (isTerminated()) {
      return true;
    }
    Handle watch = support.onStop(commands::close);
    try {
      return commands.awaitFinished(unit.toNanos(timeout)) || isTerminated();
    } finally {
      watch.cancel();
    }
  }
}
