package duppy.api.internal.band;

import duppy.api.Execution;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;

/** What one band has pending, ready and running in one scheduler. */
public final class BandAccount {
  public final BandLimits limits;
  public final SlotCount slots;
  public final AtomicInteger pending = new AtomicInteger();
  public final LongAdder refused = new LongAdder();
  public final PermitWaits permitWaits;

  // Apart, so that a Threaded job that sleeps in its slot does not use up the band's Direct share.
  private final TimeShare onWorkers;
  private final TimeShare inSlots;

  private final AtomicInteger readyImmediateJobs = new AtomicInteger();

  /** Immediate jobs start in order, so none has been ready since before the last one to start. */
  private volatile long immediateSinceNanos = Nanos.NEVER;

  public BandAccount(BandLimits limits, IntSupplier workers) {
    this.limits = limits;
    slots = new SlotCount(limits.slots());
    permitWaits = new PermitWaits(limits.waitNanos());
    onWorkers = new TimeShare(limits.share(), workers);
    inSlots = new TimeShare(limits.share(), workers);
  }

  /** Counts one more as pending, unless the band is full. */
  public boolean tryCount() {
    return tryCount(pending, limits.pending());
  }

  public static boolean tryCount(AtomicInteger count, int most) {
    for (int seen = count.get(); seen < most; seen = count.get()) {
      if (count.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  public TimeShare time(Execution execution) {
    return execution == Execution.THREADED ? inSlots : onWorkers;
  }

  /** Called before the job is pushed. */
  public void noteImmediateAdded(long readyNanos) {
    if (readyImmediateJobs.get() == 0) {
      immediateSinceNanos = readyNanos;
    }
    readyImmediateJobs.incrementAndGet();
  }

  public void noteImmediateTaken(long readyNanos) {
    if (readyImmediateJobs.decrementAndGet() > 0 && readyNanos > immediateSinceNanos) {
      immediateSinceNanos = readyNanos;
    }
  }

  /** Returns when its oldest ready Immediate job became so, or never. */
  public long oldestImmediateNanos() {
    return readyImmediateJobs.get() > 0 ? immediateSinceNanos : Nanos.NEVER;
  }
}
