package duppy.api.ivar;

import duppy.api.internal.ivar.Cell;
import duppy.api.internal.ivar.Gathering;
import duppy.api.internal.ivar.Stages;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A write-once cell: pending at first, then for ever done, with a value (which may be null) or a
 * failure. Any thread may call any method, and only {@link #join} parks or blocks. What a thread
 * did before a fill happens-before the callbacks, and whatever else sees the cell done.
 *
 * <p>A fill runs the cell's callbacks, among them the functions given to {@link #map}, {@link
 * #bind} and {@link #recover}, as one task on the cell's executor, oldest first. If the executor
 * rejects that task they run on the filling thread, and if a scheduler's stop drops it, on the
 * thread that drops it. On a cell that is already done a callback runs in place.
 *
 * <p>Chains and loops of any length use a bounded stack: what a callback sets off while it is
 * nested 16 deep in others is put off until it returns, or until it calls {@link #join}. A loop
 * written as a recursive {@code bind} also uses a bounded heap.
 *
 * @param <T> the value's type
 */
public sealed interface IVar<T extends @Nullable Object> permits Cell {
  /**
   * Makes a pending cell, the only kind that accepts {@link #fill} and {@link #fail}.
   *
   * @param <T> the value's type
   * @param executor runs the callbacks of this cell and of those derived from it; {@code
   *     Runnable::run} runs them on the filling thread
   * @return the new cell
   */
  static <T extends @Nullable Object> IVar<T> on(Executor executor) {
    return Cell.writable(executor);
  }

  /**
   * Makes a cell that already has a value: the monad's {@code return}. It has no executor, so a
   * {@link #bind} on it takes that of the cell which the function returns.
   *
   * @param <T> the value's type
   * @param value the value
   * @return the new cell
   */
  static <T extends @Nullable Object> IVar<T> of(T value) {
    return Cell.ofValue(value);
  }

  /**
   * Makes a cell that has already failed. Like one from {@link #of}, it has no executor.
   *
   * @param <T> the value's type
   * @param failure the failure
   * @return the new cell
   */
  static <T extends @Nullable Object> IVar<T> failed(Throwable failure) {
    return Cell.ofFailure(failure);
  }

  /**
   * Makes a cell for a stage's outcome, whose callbacks run on the thread that completes the stage.
   * {@code IVar.from(stage).join()} lets a computation wait for a stage without holding a worker.
   *
   * @param <T> the value's type
   * @param stage the stage; a {@link CompletionException} around its failure is taken off
   * @return the new cell
   */
  static <T extends @Nullable Object> IVar<T> from(CompletionStage<? extends T> stage) {
    return Stages.<T>toCell(stage);
  }

  /**
   * Makes a cell for a stage's outcome, whose callbacks run on {@code executor}.
   *
   * @param <T> the value's type
   * @param stage the stage; a {@link CompletionException} around its failure is taken off
   * @param executor runs the callbacks of the new cell and of those derived from it
   * @return the new cell
   */
  static <T extends @Nullable Object> IVar<T> from(
      CompletionStage<? extends T> stage, Executor executor) {
    return Stages.<T>toCell(stage, executor);
  }

  /**
   * Makes a cell for the first value or failure among {@code cells}; of those already done, the
   * earliest in the list. It leaves nothing behind on the cells that lose.
   *
   * @param <T> the value's type
   * @param cells the rivals; the first that has an executor lends it to the result
   * @return the new cell
   * @throws IllegalArgumentException if {@code cells} is empty
   */
  static <T extends @Nullable Object> IVar<T> firstOf(List<? extends IVar<? extends T>> cells) {
    return Gathering.<T>first(cells);
  }

  /**
   * Makes a cell for all the values of {@code cells}, in their order. It fails as soon as one of
   * them does, and then leaves nothing behind on the others.
   *
   * @param <T> the values' type
   * @param cells the parts; the first that has an executor lends it to the result
   * @return the new cell, whose list is unmodifiable
   */
  static <T extends @Nullable Object> IVar<List<T>> allOf(List<? extends IVar<? extends T>> cells) {
    return Gathering.<T>all(cells);
  }

  /**
   * Gives the cell its value.
   *
   * @param value the value
   * @throws IllegalStateException if the cell is already done, or was not made by {@link #on}
   */
  void fill(T value);

  /**
   * Gives the cell a failure.
   *
   * @param failure the failure
   * @throws IllegalStateException if the cell is already done, or was not made by {@link #on}; its
   *     cause is {@code failure}
   */
  void fail(Throwable failure);

  /**
   * Tells whether the cell is done.
   *
   * @return whether it has a value or a failure
   */
  boolean isDone();

  /**
   * Returns the value. While the cell is pending this parks a computation, and blocks an outside
   * thread, which an interrupt does not end.
   *
   * @return the value
   * @throws CompletionException with the cell's failure as its cause
   * @throws CancellationException if that is what the cell failed with
   * @throws IllegalStateException if it would have to wait on a {@link Schedule}'s thread, or in a
   *     Direct or Immediate task outside {@code blocking}
   */
  T join();

  /**
   * Adds a callback for the value alone, which is not called if the cell fails.
   *
   * @param onValue is given the value
   * @see #addCallback(Consumer, Consumer)
   */
  void addCallback(Consumer<? super T> onValue);

  /**
   * Adds two callbacks, of which exactly one is called once the cell is done.
   *
   * <p>A callback that throws does not keep the others from running, and {@link #fill} never throws
   * on its account. The exception comes out of this method if the callback ran in place; otherwise
   * out of the executor's task, which on a scheduler means {@code onError}; and if the callback ran
   * on the filling thread, it goes to that thread's uncaught exception handler.
   *
   * @param onValue is given the value
   * @param onFailure is given the failure
   */
  void addCallback(Consumer<? super T> onValue, Consumer<? super Throwable> onFailure);

  /**
   * Derives a cell from the value. It fails if this cell fails or the function throws.
   *
   * @param <U> the new value's type
   * @param function makes the new value
   * @return a cell that refuses {@link #fill}
   */
  <U extends @Nullable Object> IVar<U> map(Function<? super T, ? extends U> function);

  /**
   * Derives a cell that ends as the one which {@code function} makes from the value. It fails if
   * this cell fails or the function throws or returns null; and with {@link IllegalStateException}
   * if binds return each other's results in a ring.
   *
   * @param <U> the new value's type
   * @param function starts the next step
   * @return a cell that refuses {@link #fill}
   */
  <U extends @Nullable Object> IVar<U> bind(
      Function<? super T, ? extends IVar<? extends U>> function);

  /**
   * Does for a failure what {@link #bind} does for a value. A value passes through unchanged.
   *
   * @param function starts the step that makes up for the failure
   * @return a cell that refuses {@link #fill}
   */
  IVar<T> recover(Function<? super Throwable, ? extends IVar<? extends T>> function);

  /**
   * Makes a stage that a callback of this cell completes. Cancelling the stage, or completing it in
   * another way, removes that callback and leaves the cell as it is.
   *
   * @return the new stage
   */
  CompletionStage<T> toCompletionStage();
}
