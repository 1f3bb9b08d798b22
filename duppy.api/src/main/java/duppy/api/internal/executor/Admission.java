package duppy.api.internal.executor;

import java.util.concurrent.RejectedExecutionException;

/** Puts a command on the roster and then into the scheduler, or into neither. */
final class Admission {
  private final Roster roster;
  private final ExecutorBackend backend;

  Admission(Roster roster, ExecutorBackend backend) {
    this.roster = roster;
    this.backend = backend;
  }

  void submit(Runnable command) {
    Job job = enrol(command);
    try {
      job.queuedAs(backend.submit(job));
    } catch (RuntimeException | Error refusal) {
      // If a shutdownNow or a cancel took the job first, that is its one outcome.
      if (job.withdraw()) {
        throw refusal;
      }
    }
  }

  void schedule(long delayNanos, Runnable command) {
    setTimer(delayNanos, command, false);
  }

  void resume(long delayNanos, Runnable command) {
    setTimer(delayNanos, command, true);
  }

  private void setTimer(long delayNanos, Runnable command, boolean resumed) {
    Job job = enrol(command);
    try {
      job.timedBy(resumed ? backend.resume(delayNanos, job) : backend.schedule(delayNanos, job));
    } catch (RuntimeException | Error refusal) {
      if (job.withdraw()) {
        throw refusal;
      }
    }
  }

  private Job enrol(Runnable command) {
    Job job = roster.add(command);
    if (job == null) {
      throw new RejectedExecutionException(
          backend.stopping()
              ? "This executor's scheduler has been stopped."
              : "This executor has been shut down. Get a new one from Scheduler.executor.");
    }
    if (command instanceof JobFuture<?> future) {
      future.runBy(job);
    }
    return job;
  }
}
