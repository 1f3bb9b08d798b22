package duppy.api.internal.runner;

import duppy.api.internal.queue.Job;
import duppy.api.internal.support.FullHeap;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a runner is running, written without a fence for other threads to glance at. G1 fences each
 * reference that is stored into an old object, so a busy runner keeps replacing this one. That
 * makes Immediate tasks on two workers a quarter cheaper.
 */
final class CurrentJob {
  private static final Function<CurrentJob, CurrentJob> COPY = CurrentJob::new;

  private static final AtomicReferenceFieldUpdater<CurrentJob, @Nullable Job> JOB =
      AtomicReferenceFieldUpdater.newUpdater(CurrentJob.class, Job.class, "job");
  private static final AtomicIntegerFieldUpdater<CurrentJob> COUNT =
      AtomicIntegerFieldUpdater.newUpdater(CurrentJob.class, "count");
  private static final int JOBS_PER_COPY = 1024;

  volatile @Nullable Job job;
  volatile int count;

  CurrentJob() {}

  private CurrentJob(CurrentJob old) {
    count = old.count;
  }

  /** Returns whether it is time for a copy. */
  boolean countJob() {
    int next = count + 1;
    COUNT.lazySet(this, next);
    return (next & (JOBS_PER_COPY - 1)) == 0;
  }

  void set(@Nullable Job running) {
    JOB.lazySet(this, running);
  }

  CurrentJob youngCopy() {
    CurrentJob copy = FullHeap.make(COPY, this);
    return copy != null ? copy : this;
  }
}
