package duppy.api.internal.task;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.EngineThread;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.worker.Workers;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The threads of {@code Scheduler.thread}, and the worker that each is counted against. */
public final class UserThreads {
  private static final int NO_WORKER = -1;

  private final Tasks tasks;

  private final Workers workers;

  private final boolean counted;
  private final Map<Integer, Integer> countByWorker = new HashMap<>();

  /** Unless they are {@code counted}, the threads belong to no worker. */
  public UserThreads(Tasks tasks, Workers workers, boolean counted) {
    this.tasks = tasks;
    this.workers = workers;
    this.counted = counted;
  }

  public Thread start(Object priority, Runnable body) {
    FullStack.requireRoom();
    PriorityLevel level = tasks.levelOf(priority);
    // It is never queued, and is a job so that its runner can show it to a stop.
    Job job = new OneShot(tasks, priority, level, tasks.wrapRunnable(priority, body));
    tasks.state().requireTakesNewWork();
    int worker = claimWorker(level);
    try {
      EngineThread thread =
          workers.threads.create(Platform.Role.USER, runner -> run(job, runner, worker));
      if (worker != NO_WORKER) {
        thread.setName(thread.getName() + "-on-worker-" + worker);
      }
      workers.threads.start(thread);
      return thread;
    } catch (Throwable failure) {
      count(worker, -1);
      throw failure;
    }
  }

  public synchronized boolean exist() {
    return countByWorker.values().stream().anyMatch(count -> count > 0);
  }

  public synchronized List<Integer> perWorker() {
    return Arrays.stream(workers.all()).map(worker -> count(worker.index, 0)).toList();
  }

  private void run(Job job, Runner runner, int worker) {
    runner.show(job);
    try {
      tasks.shared().waker().ensureNotIdle();
      job.run();
    } catch (Throwable failure) {
      tasks.failures().report(job.priority, failure);
    } finally {
      runner.show(null);
      count(worker, -1);
    }
  }

  private synchronized int claimWorker(PriorityLevel level) {
    int chosen =
        Arrays.stream(workers.all())
            .map(worker -> worker.index)
            .filter(
                index -> counted && tasks.state().wasStarted() && level.partition.isServedBy(index))
            .min(Comparator.comparingInt(index -> count(index, 0)))
            .orElse(NO_WORKER);
    count(chosen, 1);
    return chosen;
  }

  private synchronized int count(int worker, int change) {
    return countByWorker.merge(worker, change, Integer::sum);
  }
}
