package duppy.api.internal.ivar;

import java.util.ArrayDeque;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A schedule's jobs. Its own thread takes no lock; other threads use a second queue. */
public final class RunQueue {
  private static final ScopedValue<RunQueue> RUNNING = ScopedValue.newInstance();

  private final Thread owner = Thread.currentThread();
  private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();

  /** Guarded by itself. */
  private final ArrayDeque<Runnable> remoteJobs = new ArrayDeque<>();

  private volatile boolean hasRemoteJobs;

  /** Written by the owner under the lock of {@code remoteJobs}. */
  private boolean ended;

  static boolean runsOnThisThread() {
    return RUNNING.isBound() && RUNNING.get().isOwner();
  }

  /** Adds a job, from any thread. */
  public void add(Runnable job) {
    if (isOwner()) {
      refuseIfEnded();
      // A job from outside that the owner may have heard of must stay ahead of this one.
      collectRemoteJobs();
      jobs.add(job);
      return;
    }
    synchronized (remoteJobs) {
      refuseIfEnded();
      remoteJobs.add(job);
      hasRemoteJobs = true;
    }
  }

  /** Calls {@code first}, runs jobs until none is left, and refuses any that come later. */
  public <R> R runAll(Supplier<R> first) {
    try {
      return ScopedValue.where(RUNNING, this)
          .call(() -> {
            R result = first.get();
            for (Runnable job = next(); job != null; job = next()) {
              job.run();
            }
            return result;
          });
    } finally {
      synchronized (remoteJobs) {
        ended = true;
        remoteJobs.clear();
      }
      jobs.clear();
    }
  }

  private @Nullable Runnable next() {
    Runnable job = jobs.poll();
    if (job != null) {
      return job;
    }
    // A run that began deep inside callbacks has had its hand-overs put off.
    Trampoline.current().runPostponed();
    synchronized (remoteJobs) {
      collectRemoteJobs();
      ended = jobs.isEmpty();
    }
    return jobs.poll();
  }

  private void collectRemoteJobs() {
    if (hasRemoteJobs) {
      synchronized (remoteJobs) {
        jobs.addAll(remoteJobs);
        remoteJobs.clear();
        hasRemoteJobs = false;
      }
    }
  }

  private boolean isOwner() {
    return owner.equals(Thread.currentThread());
  }

  private void refuseIfEnded() {
    if (ended) {
      throw new RejectedExecutionException(
          "This schedule's run has ended. Start another with Schedule.run.");
    }
  }
}
