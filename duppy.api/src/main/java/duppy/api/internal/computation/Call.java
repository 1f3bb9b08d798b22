package duppy.api.internal.computation;

import duppy.api.Body;
import duppy.api.Cancelled;
import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Route;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.wait.Wait;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A function that runs as a plain task while the computation that called it is parked. */
public final class Call<T extends @Nullable Object> implements Runnable {
  private final Callable<T> function;
  private final Object priority;
  private final Fiber<?> caller;
  private final Wait wait;

  // Published by resuming the wait.
  private @Nullable T value;
  private @Nullable Throwable failure;

  private Call(Callable<T> function, Object priority, Fiber<?> caller, Wait wait) {
    this.priority = priority;
    this.caller = caller;
    this.function = function;
    this.wait = wait;
  }

  public static <T extends @Nullable Object, X extends Exception> T make(
      Core core, Object priority, Body<T, X> function) throws X {
    Fiber<?> fiber = core.parking.parker();
    Route route = core.lanes.route(priority);
    if (fiber == null) {
      return function.run();
    }
    Wait wait = Wait.releasing(fiber, fiber.route);
    Callable<T> body = function::run;
    Call<T> call = new Call<>(core.settings.wrap(priority, body), priority, fiber, wait);
    OneShot task = new OneShot(priority, route, call);
    wait.outlast(task);
    try {
      task.startAfter(core, 0);
      core.parking.waitOut(fiber, wait);
    } catch (Cancelled cancelled) {
      if (call.failure != null) {
        // Nobody is left to catch it.
        core.failures.report(priority, call.failure);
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
    caller.core.failures.closeUnwanted(priority, unwanted);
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
