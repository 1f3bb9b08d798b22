package duppy.api.internal.worker;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.support.FullHeap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The Immediate jobs that a worker has taken, and those that it has made ready since. A busy worker
 * keeps making it anew, since G1 fences every reference stored into an old object but none into a
 * young.
 */
final class Batch {
  @SuppressWarnings("UnnecessaryLambda") // A step of FullHeap is a constant.
  private static final Function<Batch, Batch> RENEW = _ -> new Batch();

  static final int JOBS_BEFORE_RENEWAL = 1024;

  /** The worker takes these next, unless it is held up and another does. */
  final ImmediateQueue followers = new ImmediateQueue();

  /** What is left of the jobs that were taken. */
  @Nullable Job rest;

  int jobsTaken;

  /** Returns an empty batch, or with the heap full this one. Only its worker pushes to either. */
  Batch renewed() {
    Batch empty = FullHeap.make(RENEW, this);
    return empty != null ? empty : this;
  }

  @Nullable Job takeNext() {
    Job job = rest;
    if (job != null) {
      rest = job.next;
      job.next = null;
      jobsTaken++;
      BandAccount band = job.level.band;
      if (band != null) {
        band.noteImmediateTaken(LatenessSampler.readyNanos(job));
      }
    }
    return job;
  }
}
