package duppy.api.internal.runtime;

import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import org.jspecify.annotations.Nullable;

/**
 * The Immediate jobs that a worker has taken, and those that it has made ready since. It is made
 * anew each time, since G1 fences every reference stored into an old object but none into a young.
 */
final class Batch {
  /** The worker takes these next, unless it is held up and another does. */
  final ImmediateQueue madeReady = new ImmediateQueue();

  @Nullable Job rest;

  Batch(@Nullable Job first) {
    rest = first;
  }

  /** Returns the next batch. With the heap full that is this one, or the jobs would be lost. */
  Batch succeededBy(Job first) {
    try {
      return new Batch(first);
    } catch (OutOfMemoryError full) {
      rest = first;
      return this;
    }
  }

  @Nullable Job takeNext() {
    Job job = rest;
    if (job != null) {
      rest = job.next;
      job.next = null;
    }
    return job;
  }
}
