package duppy.api.sync;

import duppy.api.Action;
import duppy.api.Body;
import duppy.api.Computation;
import duppy.api.Scheduler;
import duppy.api.internal.computation.Computations;
import duppy.api.internal.engine.Engine;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Computations that end together: none outlives the call of {@link #run} that made their scope.
 *
 * {@snippet :
 * Page page = Scope.run(s, scope -> {
 *   Computation<User> user = scope.fork(priority, () -> findUser(id));
 *   Computation<Cart> cart = scope.fork(priority, () -> findCart(id));
 *   return new Page(user.join(), cart.join());
 * });
 * }
 *
 * @param <P> the application's priority type
 */
public interface Scope<P> {
  /**
   * Runs {@code body} in place, and returns once it and every fork have ended, however it ends.
   *
   * <p>The first failure, of the body or of a fork, cancels the rest. It is thrown as it is, with
   * up to 1,000 later ones suppressed, and does not go to {@code onError}. Cancelling the caller
   * cancels the forks, and theirs. If this throws although the body has returned an {@link
   * AutoCloseable}, it closes that.
   *
   * @param <P> the application's priority type
   * @param <T> the type of the result
   * @param scheduler the scheduler that runs the forks
   * @param body is given the scope
   * @return what the body returns
   * @throws Exception the first failure
   * @throws IllegalStateException in a plain task, outside {@code blocking}
   * @throws java.util.concurrent.RejectedExecutionException outside the scheduler, during a drain
   */
  static <P, T extends @Nullable Object> T run(Scheduler<P> scheduler, Owner<P, T> body)
      throws Exception {
    return Engine.syncOf(scheduler).<P, T>runScope(body);
  }

  /**
   * Runs {@code body} in place, for {@code timeout} at most. At the deadline its wait throws {@link
   * duppy.api.Cancelled}, as does each later one, and a function that it runs in {@link
   * Scheduler#call} is interrupted. The same happens to the forks of a scope inside it. A caller
   * that is no computation is also interrupted if it is not in one of Duppy's waits, which ends a
   * sleep or a read of the JDK's; that interrupt is cleared afterwards.
   *
   * <p>It returns only when the body has ended, and a body that returns a value wins, even late.
   * The caller is not cancelled. Timeouts nest, and each catches only its own.
   *
   * @param <T> the type of the result
   * @param <X> the checked exception of the body
   * @param scheduler whose clock to use
   * @param timeout how long the body may take
   * @param body what to run
   * @return what the body returns
   * @throws X if the body throws it
   * @throws TimeoutException if the deadline ended the body; its cause is what the interrupted code
   *     threw, if anything
   */
  static <T extends @Nullable Object, X extends Exception> T withTimeout(
      Scheduler<?> scheduler, Duration timeout, Body<T, X> body) throws X, TimeoutException {
    return Engine.syncOf(scheduler).<T, X>withTimeout(timeout, body);
  }

  /**
   * Adds a computation to this scope. Any thread may, until the scope has ended. It is part of work
   * that was let in, so limits count it and never refuse it. In a scope that has failed or was
   * cancelled it never starts. It begins with the name of the computation that forks it.
   *
   * @param <T> the type of the result
   * @param priority the priority that it begins with, which may be any
   * @param body what to run
   * @return the computation; cancelling it alone is no failure of the scope
   * @throws IllegalStateException if the scope has ended
   */
  <T extends @Nullable Object> Computation<T> fork(P priority, Callable<T> body);

  /**
   * Does what {@link #fork} does, for a body that has no result.
   *
   * @param priority the priority that it begins with
   * @param body what to run
   * @return the computation, whose result is null
   */
  default Computation<@Nullable Void> launch(P priority, Action body) {
    return fork(priority, Computations.withoutResult(body));
  }

  /**
   * The body of a scope.
   *
   * @param <P> the application's priority type
   * @param <T> what it returns
   */
  @FunctionalInterface
  interface Owner<P, T extends @Nullable Object> {
    /**
     * Forks, and makes the result.
     *
     * @param scope the scope to fork in
     * @return the result
     * @throws Exception if it fails
     */
    T run(Scope<P> scope) throws Exception;
  }
}
