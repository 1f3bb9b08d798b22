package duppy.api.internal.executor;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An executor's unfinished jobs, oldest first, and whether it still takes new ones. */
final class Roster {
  private @Nullable Job oldest;
  private @Nullable Job youngest;

  /** Written under the lock. */
  private volatile boolean closed;

  /** Adds a job, unless the roster is closed. */
  synchronized boolean add(Job job) {
    if (closed) {
      return false;
    }
    job.older = youngest;
    if (youngest == null) {
      oldest = job;
    } else {
      youngest.younger = job;
    }
    youngest = job;
    return true;
  }

  /** Removes a job. Only the party that claimed it calls this, once. */
  synchronized void remove(Job job) {
    Job older = job.older;
    Job younger = job.younger;
    if (older == null) {
      oldest = younger;
    } else {
      older.younger = younger;
    }
    if (younger == null) {
      youngest = older;
    } else {
      younger.older = older;
    }
    job.older = null;
    job.younger = null;
    if (closed && oldest == null) {
      notifyAll();
    }
  }

  /** Refuses jobs from now on. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }

  boolean isClosed() {
    return closed;
  }

  synchronized List<Job> jobs() {
    List<Job> jobs = new ArrayList<>();
    for (Job job = oldest; job != null; job = job.younger) {
      jobs.add(job);
    }
    return jobs;
  }

  /** A job needs this lock to end, so no interrupt reaches a thread that has moved on. */
  synchronized void interruptRunning() {
    for (Job job = oldest; job != null; job = job.younger) {
      job.interrupt();
    }
  }

  synchronized boolean isFinished() {
    return closed && oldest == null;
  }

  synchronized boolean awaitFinished(long timeoutNanos) throws InterruptedException {
    long start = System.nanoTime();
    for (long left = timeoutNanos;
        !isFinished();
        left = timeoutNanos - (System.nanoTime() - start)) {
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }
}
