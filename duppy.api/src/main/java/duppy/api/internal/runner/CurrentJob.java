package duppy.api.internal.runner;

import duppy.api.internal.queue.Job;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a runner is running, written without a fence for other threads to glance at. G1 fences each
 * reference that is stored into an old object, so a busy runner keeps replacing this one. That
 * makes Immediate tasks on two workers a quarter cheaper.
 */
final class CurrentJob {
  private static final Function<CurrentJob, CurrentJob> COPY = CurrentJob::new;

  private static final VarHandle JOB = Handles.field(MethodHandles.lookup(), "job", Job.class);
  private static final VarHandle COUNT = Handles.field(MethodHandles.lookup(), "count", int.class);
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
    COUNT.setRelease(this, next);
    return (next & (JOBS_PER_COPY - 1)) == 0;
  }

  void set(@Nullable Job running) {
    JOB.setRelease(this, running);
  }

  CurrentJob youngCopy() {
    CurrentJob copy = FullHeap.make(COPY, this);
    return copy != null ? copy : this;
  }
}
