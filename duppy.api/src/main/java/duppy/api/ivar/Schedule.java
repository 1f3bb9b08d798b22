package duppy.api.ivar;

import duppy.api.internal.ivar.Cell;
import duppy.api.internal.ivar.RunQueue;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs one at a time, first in first out, on the thread that called {@link #run}. Give it to
 * {@link IVar#on} to write cooperative programs that need no scheduler and no locks.
 *
 * <p>Other threads may add jobs and fill cells, but the schedule does not wait for them to do so.
 */
public final class Schedule implements Executor {
  private final RunQueue jobs = new RunQueue();

  private Schedule() {}

  /**
   * Calls {@code program} with a new schedule, and runs jobs on this thread until none is left. A
   * job that throws ends the run with its exception, and the jobs behind it do not run.
   *
   * @param <T> the result's type
   * @param program starts the work and returns the cell for its result
   * @return the value of that cell
   * @throws IllegalStateException if no job is left and the cell is still pending
   * @throws CompletionException with the cell's failure as its cause
   * @throws CancellationException if that is what the cell failed with
   */
  public static <T extends @Nullable Object> T run(
      Function<? super Schedule, ? extends IVar<T>> program) {
    Objects.requireNonNull(program, "program");
    Schedule schedule = new Schedule();
    IVar<T> result = schedule.jobs.runAll(() -> program.apply(schedule));
    Objects.requireNonNull(result, "The program returned null. Return IVar.of(null) instead.");
    if (!result.isDone()) {
      throw new IllegalStateException(
          "The result can never be filled: it is pending and the schedule has no job left. Fill"
              + " every cell that it waits for, or use a scheduler's executor to wait for other"
              + " threads.");
    }
    return result.join();
  }

  /**
   * Lets the jobs that are already queued go first. Any thread may call it, and it never waits.
   *
   * @return a cell that a job at the back of the queue fills
   * @throws RejectedExecutionException if the run has ended
   */
  @SuppressWarnings("NullAway") // It does not see that the type argument allows null.
  public IVar<@Nullable Void> tick() {
    Cell<@Nullable Void> tick = Cell.<@Nullable Void>readOnly(this);
    jobs.add(() -> tick.complete(null));
    return tick;
  }

  /**
   * Adds a job at the back of the queue. Any thread may call it, and it never waits.
   *
   * @param job the job
   * @throws RejectedExecutionException if the run has ended
   */
  @Override
  public void execute(Runnable job) {
    jobs.add(Objects.requireNonNull(job, "job"));
  }
}
