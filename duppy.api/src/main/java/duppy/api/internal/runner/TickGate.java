package duppy.api.internal.runner;

import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.queue.Job;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds periodic jobs back for the last moment of a drain, so that the workers can come to rest.
 */
public final class TickGate {
  private final SpinLock lock = new SpinLock();
  private boolean closed;

  /** Linked through their own fields, so that a full heap loses none. */
  private @Nullable Job held;

  /** Returns whether it has taken the job. */
  boolean holds(Job job) {
    if (!job.isPeriodic()) {
      return false;
    }
    lock.lock();
    boolean taken = closed;
    if (taken) {
      job.next = held;
      held = job;
    }
    lock.unlock();
    return taken;
  }

  public void close() {
    lock.lock();
    closed = true;
    lock.unlock();
  }

  public void open(Consumer<Job> putBack) {
    lock.lock();
    closed = false;
    Job job = held;
    held = null;
    lock.unlock();
    for (Job following; job != null; job = following) {
      following = job.next;
      job.next = null;
      putBack.accept(job);
    }
  }
}
