package duppy.api.internal.computation;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A function that runs as a plain task while its caller is parked. */
public final class Call<T extends @Nullable Object> implements Runnable {
  private final Callable<T> function;
  private final Object priority;
  private final Parkable caller;
  private final Wait wait;

  // Published by resuming the wait.
  private @Nullable T value;
  private @Nullable Throwable failure;

  private Call(Callable<T> function, Object priority, Parkable caller, Wait wait) {
    this.priority = priority;
    this.caller = caller;
    this.function = function;
    this.wait = wait;
  }

  public static <T extends @Nullable Object, X extends Exception> T make(
      Parking parking, Tasks tasks, Object priority, Body<T, X> function) throws X {
    Parkable caller = parking.parker();
    PriorityLevel level = tasks.levelOf(priority);
    if (caller == null) {
      return function.run();
    }
    Wait wait = parking.newWait(caller);
    Callable<T> body = function::run;
    Call<T> call = new Call<>(tasks.wrap(priority, body), priority, caller, wait);
    OneShot task = new OneShot(tasks, priority, level, call);
    wait.outlast(task);
    try {
      task.startAfter(0);
      parking.waitOut(caller, wait);
    } catch (Cancelled cancelled) {
      if (call.failure != null) {
        // Nobody is left to catch it.
        caller.tasks().failures().report(priority, call.failure);
      }
      call.discardValue();
      throw cancelled;
    } finally {
      task.cancel();
      wait.close();
    }
    return call.<X>outcome();
  }

  @Override
  public void run() {
    try {
      value = function.call();
    } catch (Throwable thrown) {
      failure = thrown;
    }
    if (caller.mustUnwind()) {
      // Closing may block, as the function may, so it is done here when possible.
      discardValue();
    }
    wait.resume();
  }

  private void discardValue() {
    T unwanted = value;
    value = null;
    caller.tasks().failures().closeUnwanted(priority, unwanted);
  }

  /** The cast is erased, so whatever the function threw is thrown as it is. */
  @SuppressWarnings({"unchecked", "NullAway"})
  private <X extends Throwable> T outcome() throws X {
    if (failure != null) {
      throw (X) failure;
    }
    return value;
  }
}
