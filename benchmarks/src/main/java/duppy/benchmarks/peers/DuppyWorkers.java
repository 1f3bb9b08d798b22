package duppy.benchmarks.peers;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Each way to give Duppy a task. Closing the workers stops the scheduler. */
public abstract class DuppyWorkers implements Workers {
  private final Scheduler<Priority> owned;

  private DuppyWorkers(Scheduler<Priority> owned) {
    this.owned = owned;
  }

  public static Workers submitting(
      Scheduler<Priority> scheduler, IntFunction<Priority> priorityOfLane) {
    Priority[] priorities =
        IntStream.range(0, LANES).mapToObj(priorityOfLane).toArray(Priority[]::new);
    return new DuppyWorkers(scheduler) {
      @Override
      public void execute(int lane, Runnable task) {
        scheduler.submit(priorities[lane], task);
      }
    };
  }

  public static Workers executing(Scheduler<Priority> scheduler, Priority priority) {
    return new DuppyWorkers(scheduler) {
      @Override
      public void execute(int lane, Runnable task) {
        scheduler.execute(priority, task);
      }
    };
  }

  public static Workers executor(Scheduler<Priority> scheduler, Priority priority) {
    return Workers.of(scheduler.executor(priority), scheduler::close);
  }

  /** Makes each task a computation, since a plain task cannot step aside at a checkpoint. */
  public static Workers launching(Scheduler<Priority> scheduler, Priority priority) {
    return new DuppyWorkers(scheduler) {
      @Override
      public void execute(int lane, Runnable task) {
        scheduler.launch(priority, task::run);
      }

      @Override
      public void checkpoint() {
        scheduler.checkpoint();
      }
    };
  }

  @Override
  public final void close() {
    owned.close();
  }
}
