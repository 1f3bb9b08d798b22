package duppy.testkit;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.testkit.internal.time.VirtualEngine;
import java.time.Duration;

/**
 * The real scheduler on a clock that the test controls. Its threads run one at a time, in an order
 * that a seed decides, and the clock moves only when none of them can run.
 *
 * <p>Nothing runs unless the test <em>drives</em> it: with {@link #runUntilIdle} or {@link
 * #advance}, or by waiting in {@code Computation.join}, {@code IVar.join}, {@link #blocking},
 * {@code duppy.api.sync}, {@link #drain}, {@link #awaitTermination} or {@link #stop}. Any outside
 * thread may drive, one at a time; {@code IVar.join} drives the scheduler that its thread last
 * made, started or drove. A wait that nothing can end throws an {@link AssertionError} that says
 * what each waiter waits for.
 *
 * <p>Unless the builder has an {@code onError}, a task's failure is the cause of an {@link
 * AssertionError} from the next {@link #runUntilIdle}, {@link #advance} or {@link #stop()}.
 *
 * <p>Real work and real blocking take no virtual time, and hold up every other task while they
 * last. NIO channels cannot be waited for: use a {@link MemoryTransport} or a {@link
 * MemoryListener}.
 *
 * @param <P> the application's priority type
 */
public sealed interface VirtualScheduler<P> extends Scheduler<P> permits VirtualEngine {
  /** {@return a scheduler of {@link Priority} with one worker and seed 0, not yet started} */
  static VirtualScheduler<Priority> standard() {
    return of(Scheduler.standard(), 0);
  }

  /**
   * {@return a scheduler whose clock is at zero, not yet started} Any thread may call this.
   *
   * @param <P> the application's priority type
   * @param builder the settings, which are left unchanged. If they name no pool there is one
   *     worker, whatever the machine and its system properties.
   * @param seed picks among the orders that the contracts allow; the same seed picks the same again
   * @throws IllegalArgumentException if {@code builder} did not come from {@link Scheduler}
   */
  static <P> VirtualScheduler<P> of(Builder<P> builder, long seed) {
    return VirtualEngine.of(builder, seed);
  }

  /**
   * Runs all that can run at the present time, and what that makes ready. It blocks the caller.
   *
   * @throws IllegalStateException before {@link #start}, in a task, or while another thread drives
   * @throws AssertionError if a task has failed, or the {@linkplain #setPatience patience} runs out
   */
  void runUntilIdle();

  /**
   * Moves the clock forward and runs each timer at its own time, those due at the very end too. It
   * blocks the caller.
   *
   * @param duration how far
   * @throws IllegalArgumentException if it is negative, or takes the clock past 292 years
   * @throws IllegalStateException before {@link #start}, in a task, or while another thread drives
   * @throws AssertionError if a task has failed, or the {@linkplain #setPatience patience} runs out
   */
  void advance(Duration duration);

  /**
   * Stands in for slow work in a task or a computation. The caller blocks and keeps its worker or
   * slot while the clock moves and other threads run. A cancel, a timeout or a stop does not cut it
   * short.
   *
   * @param duration how long the work takes, in virtual time
   * @throws IllegalArgumentException if it is negative
   * @throws IllegalStateException if the caller is none of this scheduler's
   */
  void spend(Duration duration);

  /**
   * Sets how much real time a driving call may take without getting nearer to its end, as when a
   * task blocks on a latch or the work never runs out. The call then throws an {@link
   * AssertionError} with the stacks, and the scheduler stops. The default is 10 s. Any thread may
   * call this.
   *
   * @param realTime the limit
   * @throws IllegalArgumentException if it is not positive
   */
  void setPatience(Duration realTime);
}
