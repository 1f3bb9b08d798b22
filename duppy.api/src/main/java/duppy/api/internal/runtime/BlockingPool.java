package duppy.api.internal.runtime;

import duppy.api.Scheduler;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.RateLimit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs Threaded jobs on auxiliary threads. A thread is idle before it returns its slot, so a new
 * one starts only when all the others hold slots, and there are never more than the budget.
 */
public final class BlockingPool implements Housekeeping {
  private final Platform platform;
  private final ReadyQueue ready;
  private final OnDemandPool threads;
  private final EventThreadWaker waker;
  private final Reporter reporter;
  private final Runnable onFreeSlot;
  private final RateLimit warnings = new RateLimit();

  public BlockingPool(
      Platform platform,
      ReadyQueue ready,
      OnDemandPool threads,
      EventThreadWaker waker,
      Reporter reporter,
      Runnable onFreeSlot) {
    this.platform = platform;
    this.ready = ready;
    this.threads = threads;
    this.waker = waker;
    this.reporter = reporter;
    this.onFreeSlot = onFreeSlot;
  }

  /** Runs a job for which {@code worker} has taken a slot. */
  void handOff(Job job, int worker) {
    waker.ensureNotIdle();
    try {
      threads.execute(new SlotHolder(job, worker));
    } catch (OutOfMemoryError noThread) {
      ready.putBack(job);
      // The event thread retries, and must be awake to do it soon.
      waker.ensureAlert();
      if (warnings.allows(platform.nowNanos())) {
        String message = "Could not start a thread for a Threaded task. The task waits for one.";
        Log.write(System.Logger.Level.WARNING, message, noThread);
        reporter.log(message);
      }
    }
  }

  public Scheduler.Reservation reserve() {
    ready.changeSlots(1);
    onFreeSlot.run();
    AtomicBoolean returned = new AtomicBoolean();
    return () -> {
      if (returned.compareAndSet(false, true)) {
        ready.changeSlots(-1);
        threads.shrinkTo(ready.slots());
      }
    };
  }

  @Override
  public void keep(long nowNanos) {
    if (ready.retryThreads()) {
      onFreeSlot.run();
    }
  }

  @Override
  public boolean isPending() {
    return !ready.isBudgetAtRest();
  }

  /** Runs a job, and then those that the worker would have picked next and that are Threaded. */
  private final class SlotHolder implements OnDemandPool.Work {
    private final int worker;
    private @Nullable Job first;

    SlotHolder(Job first, int worker) {
      this.first = first;
      this.worker = worker;
    }

    @Override
    public void run(Runner runner) {
      Job job = first;
      first = null;
      while (job != null) {
        // Once a computation has parked it may run elsewhere and change its level.
        BandAccount band = job.level.band;
        Thread.interrupted();
        runner.execute(job, true);
        platform.betweenJobs();
        if (band != null) {
          ready.leaveBand(band);
        }
        job = ready.takeKeepingSlot(worker);
        if (band != null && job != null && !band.equals(job.level.band)) {
          // The band may now take a slot that was free all along.
          onFreeSlot.run();
        }
      }
    }

    @Override
    public void threadIsIdle() {
      ready.returnSlot();
      onFreeSlot.run();
      threads.shrinkTo(ready.slots());
    }
  }
}
