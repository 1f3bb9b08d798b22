package duppy.api.internal.computation;

import duppy.api.Action;
import duppy.api.Computation;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.OnDemandPool;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.worker.Dispatcher;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Starts one scheduler's computations, and holds what they share. */
public record Computations(
    Tasks tasks,
    ThreadRegistry threads,
    OnDemandPool spareThreads,
    ComputationEngine engine,
    JdkCarriers carriers,
    ClassLoader classLoader) {
  public <T extends @Nullable Object> Computation<T> spawn(Object priority, Callable<T> body) {
    ComputationJob<T> made = new ComputationJob<>(this, priority, body).admit();
    tasks.dispatcher().enqueue(made.job, Dispatcher.NOW);
    return made;
  }

  /** Makes a fork that is not started yet, with the name of the calling computation. */
  public <T extends @Nullable Object> Fork<T> fork(Object priority, Callable<T> body) {
    FullStack.requireRoom();
    ComputationJob<T> made = new ComputationJob<>(this, priority, body);
    made.forkedName = nameOfCaller();
    return made;
  }

  /** Returns the name of the calling computation, if it is one and was given one. */
  public static @Nullable String nameOfCaller() {
    ComputationJob<?> caller = ComputationJob.current();
    return caller == null ? null : caller.job.name();
  }

  public static Callable<@Nullable Void> withoutResult(Action body) {
    Objects.requireNonNull(body, "body");
    return () -> {
      body.run();
      return null;
    };
  }

  /** Runs the first slice before returning, on the caller's runner or else on one made for it. */
  public <T extends @Nullable Object> Computation<T> run(Object priority, Callable<T> body) {
    ComputationJob<T> made = new ComputationJob<>(this, priority, body).admit();
    made.firstSliceIsInline = true;
    Runner caller = Runner.current(tasks.state());
    if (caller != null && caller.running() instanceof ThreadJob) {
      // A ranked thread leaves its runner while it waits, so nothing can be nested in that.
      Sections.unlocked(
          tasks.state(),
          () -> {
            threads.runOnCaller(own -> own.execute(made.job, false));
            return true;
          });
    } else if (caller != null && caller.isInsideHooks()) {
      caller.executeNested(made.job, made.job::run);
    } else {
      threads.runOnCaller(own -> own.execute(made.job, false));
    }
    return made;
  }

  /** The caller of {@link #run} may be virtual or hold a monitor, and so cannot be a carrier. */
  @Nullable ComputationJob<?> resumeOnSpareThread(Coroutine coroutine) {
    FutureTask<@Nullable ComputationJob<?>> slice = new FutureTask<>(() -> coroutine.resume(null));
    Thread caller = Thread.currentThread();
    spareThreads.execute(_ -> {
      slice.run();
      tasks.platform().unpark(caller);
    });
    tasks.platform().blockUntil(Nanos.NEVER, slice::isDone);
    if (slice.state() == FutureTask.State.FAILED) {
      throw new IllegalStateException("Could not start a computation", slice.exceptionNow());
    }
    return slice.resultNow();
  }

  /** Runs the callbacks of a computation's result. Neither a limit nor a stop loses them. */
  record CallbackExecutor(Tasks tasks, Object priority) implements Executor {
    @Override
    public void execute(Runnable callbacks) {
      try {
        tasks.resume(priority, tasks.levelOf(priority), 0, callbacks);
      } catch (RejectedExecutionException stopped) {
        callbacks.run();
      }
    }
  }
}
