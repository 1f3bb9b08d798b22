package duppy.api.internal.computation;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function that runs as a plain task while its caller is parked. */
public final class Call<T extends @Nullable Object> implements Runnable, Wait.Outlasted {
  private final Callable<T> function;
  private final Parkable caller;
  private final Wait wait;
  private final OneShot task;

  // Guarded by this, so that an interrupt never reaches the thread's next task.
  private @Nullable Thread runner;
  private boolean returned;
  private boolean interrupted;

  // Published by resuming the wait.
  private @Nullable T value;
  private @Nullable Throwable failure;

  private Call(
      Callable<T> function, Object priority, PriorityLevel level, Parkable caller, Wait wait) {
    this.caller = caller;
    this.function = function;
    this.wait = wait;
    task = new OneShot(caller.tasks(), priority, level, this);
  }

  public static <T extends @Nullable Object, X extends Exception> T make(
      Parking parking, Tasks tasks, Object priority, Body<T, X> function) throws X {
    Parkable caller = parking.parker();
    PriorityLevel level = tasks.levelOf(priority);
    if (caller == null) {
      return runInPlace(function);
    }
    Wait wait = parking.newWait(caller);
    Callable<T> body = function::run;
    Call<T> call = new Call<>(tasks.wrap(priority, body), priority, level, caller, wait);
    wait.outlast(call);
    try {
      call.task.startAfter(0);
      parking.waitOut(caller, wait);
    } catch (Cancelled cancelled) {
      if (call.failure != null && call.interrupted) {
        cancelled.addSuppressed(joinTraces(call.failure));
      } else if (call.failure != null) {
        // Nobody is left to catch it.
        tasks.failures().report(priority, joinTraces(call.failure));
      }
      call.discardValue();
      throw cancelled;
    } finally {
      call.task.withdraw();
      wait.close();
    }
    return call.<X>outcome();
  }

  /** A timeout interrupts a computation here alone, and any other caller anywhere. */
  private static <T extends @Nullable Object, X extends Exception> T runInPlace(Body<T, X> function)
      throws X {
    ComputationJob<?> computation = ComputationJob.unfinishedCaller();
    if (computation == null) {
      return function.run();
    }
    Regions regions = computation.openRegions();
    boolean wasInterruptible = regions.setInterruptible(true);
    try {
      computation.deliverCancel();
      return function.run();
    } catch (Exception failure) {
      if (computation.cause() != Cause.TIMEOUT) {
        throw failure;
      }
      Cancelled cancelled = computation.cancellation();
      cancelled.addSuppressed(failure);
      throw cancelled;
    } finally {
      if (!wasInterruptible) {
        regions.setInterruptible(false);
        regions.clearInterrupt();
      }
    }
  }

  @Override
  public void run() {
    try {
      begin();
      value = function.call();
    } catch (Throwable thrown) {
      failure = thrown;
    }
    end();
    if (caller.mustUnwind()) {
      // Closing may block, as the function may, so it is done here when possible.
      discardValue();
    }
    wait.resume();
  }

  private synchronized void begin() {
    runner = Thread.currentThread();
    if (interrupted) {
      runner.interrupt();
    }
  }

  private synchronized void end() {
    runner = null;
    returned = true;
    if (interrupted) {
      Thread.interrupted();
    }
  }

  @Override
  public boolean abandon(boolean interrupt) {
    boolean neverBegins = task.withdraw();
    if (interrupt && !neverBegins) {
      interruptOnce();
    }
    return neverBegins;
  }

  private synchronized void interruptOnce() {
    if (!returned && !interrupted) {
      interrupted = true;
      if (runner != null) {
        runner.interrupt();
      }
    }
  }

  @Override
  public void lendRank(int rank) {
    caller.tasks().dispatcher().move(task, () -> task.level.raisedTo(rank));
  }

  private void discardValue() {
    T unwanted = value;
    value = null;
    caller.tasks().failures().closeUnwanted(task.priority, unwanted);
  }

  /** The cast is erased, so whatever the function threw is thrown as it is. */
  @SuppressWarnings({"unchecked", "NullAway"})
  private <X extends Throwable> T outcome() throws X {
    if (failure != null) {
      throw (X) joinTraces(failure);
    }
    return value;
  }

  /**
   * Puts the caller's frames in place of the engine's, beneath those of the function. That leaves
   * no frame of {@link #run}, so an exception that is thrown again and again is changed only once.
   */
  private static Throwable joinTraces(Throwable failure) {
    List<StackTraceElement> callers = null;
    for (Throwable each = failure; each != null; each = each.getCause()) {
      List<StackTraceElement> trace = List.of(each.getStackTrace());
      List<StackTraceElement> own = trace.stream().takeWhile(frame -> !isOf("run", frame)).toList();
      if (own.size() == trace.size()) {
        break;
      }
      if (callers == null) {
        callers =
            Stream.of(Thread.currentThread().getStackTrace())
                .dropWhile(frame -> !isOf("make", frame))
                .toList();
      }
      each.setStackTrace(
          Stream.concat(own.stream(), callers.stream()).toArray(StackTraceElement[]::new));
    }
    return failure;
  }

  private static boolean isOf(String method, StackTraceElement frame) {
    return frame.getMethodName().equals(method)
        && frame.getClassName().equals(Call.class.getName());
  }

  @Override
  public String toString() {
    return "a call to return";
  }
}
