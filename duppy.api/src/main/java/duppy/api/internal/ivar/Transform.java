package duppy.api.internal.ivar;

import duppy.api.ivar.IVar;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A map, bind or recover that could not run at once, with the cell that awaits its result. */
final class Transform extends Waiter {
  /** What to do with an outcome. */
  enum Kind {
    MAP,
    BIND,
    RECOVER;

    /** Calls the function if the outcome is its case, and returns a cell or else an outcome. */
    @SuppressWarnings("unchecked") // Cell's signatures match each function with its argument.
    Object apply(Function<?, ?> function, Object outcome) {
      Throwable failure = Outcomes.failure(outcome);
      if ((failure != null) != (this == RECOVER)) {
        return outcome;
      }
      try {
        Object argument = failure != null ? failure : Outcomes.<@Nullable Object>value(outcome);
        Object result = ((Function<@Nullable Object, @Nullable Object>) function).apply(argument);
        return this == MAP
            ? Outcomes.ofValue(result)
            : Objects.requireNonNull(
                (IVar<?>) result, "The function returned null. Return IVar.of(null) instead.");
      } catch (Throwable thrown) {
        return Outcomes.ofFailure(thrown);
      }
    }
  }

  private final Kind kind;
  private final Function<?, ?> function;
  private final Cell<?> result;

  Transform(Kind kind, Function<?, ?> function, Cell<?> result) {
    this.kind = kind;
    this.function = function;
    this.result = result;
  }

  @Override
  Executor executor() {
    return result.executor();
  }

  @Override
  void fire(Object outcome) {
    Object next = advance(outcome);
    if (next != null) {
      result.settle(next);
    }
  }

  /**
   * Fires, and goes on along the chain for as long as each result has one waiter, a transform with
   * the same executor. It is for a task that its executor runs in place, and would run the next in
   * place too.
   */
  void fireChain(Object first) {
    Transform transform = this;
    Object outcome = first;
    while ((outcome = transform.advance(outcome)) != null
        && transform.result.exchange(outcome) instanceof Waiter ring) {
      if (ring.isAlone() && ring instanceof Transform next && next.executor().equals(executor())) {
        transform = next;
      } else {
        transform.result.wake(ring, outcome);
        return;
      }
    }
  }

  /** Returns the outcome for the result, or null if the result now follows a pending cell. */
  private @Nullable Object advance(Object outcome) {
    Object next = kind.apply(function, outcome);
    if (!(next instanceof Cell<?> cell)) {
      return next;
    }
    Object ready = cell.outcome();
    if (ready == null) {
      result.follow(cell);
    }
    return ready;
  }
}
