package duppy.api.internal.queue;

import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;

/** What one band has pending, ready and running in one scheduler. */
public final class BandAccount {
  public final BandLimits limits;
  public final TimeShare time;
  public final AtomicInteger pending = new AtomicInteger();
  public final LongAdder refused = new LongAdder();

  // Guarded by the ready queue's lock.
  int slotsInUse;
  int readyJobs;

  private final AtomicInteger readyImmediateJobs = new AtomicInteger();

  /** Immediate jobs start in order, so none has been ready since before the last one to start. */
  private volatile long immediateSinceNanos = Nanos.NEVER;

  BandAccount(BandLimits limits, IntSupplier workers) {
    this.limits = limits;
    time = new TimeShare(limits.share(), workers);
  }

  /** Called before a job is added to the ready queue. */
  void noteReady(long nowNanos) {
    if (readyJobs == 0) {
      time.noteReady(nowNanos);
    }
  }

  /** Called under the ready queue's lock. */
  boolean isOwed(long nowNanos) {
    return readyJobs > 0 && time.dueNanos() < nowNanos;
  }

  /** Called before the job is pushed. */
  public void noteImmediateAdded(Job job) {
    if (readyImmediateJobs.get() == 0) {
      immediateSinceNanos = LatenessSampler.readyNanos(job);
    }
    readyImmediateJobs.incrementAndGet();
  }

  public void noteImmediateTaken(Job job) {
    long readyNanos = LatenessSampler.readyNanos(job);
    if (readyImmediateJobs.decrementAndGet() > 0 && readyNanos > immediateSinceNanos) {
      immediateSinceNanos = readyNanos;
    }
  }

  /** Returns how long its oldest ready job has waited. It takes no lock, and allocates nothing. */
  public long oldestWaitNanos(Partitions partitions, long nowNanos) {
    long since = readyImmediateJobs.get() > 0 ? immediateSinceNanos : Nanos.NEVER;
    for (Partition partition : partitions.all()) {
      since = Math.min(since, partition.oldestReadyNanos(limits.ranks()));
    }
    return Math.max(0, LatenessSampler.rounded(nowNanos) - since);
  }
}
