package duppy.api.internal.worker;

import duppy.api.Scheduler;
import duppy.api.internal.admission.Chooser;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.OnDemandPool;
import duppy.api.internal.runner.Reporter;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.RateLimit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs Threaded jobs on auxiliary threads. A thread is idle before it returns its slot, so a new
 * one starts only when all the others hold slots, and there are never more than the budget.
 */
public final class BlockingPool implements Housekeeping {
  private static final BiConsumer<Job, Worker> START = BlockingPool::start;

  public final OnDemandPool threads;
  private final Shared shared;
  private final Chooser chooser;
  private final Workers workers;
  private final Reporter reporter;
  private final RateLimit warnings = new RateLimit();

  BlockingPool(Shared shared, Workers workers, Reporter reporter) {
    this.shared = shared;
    this.workers = workers;
    this.reporter = reporter;
    chooser = shared.chooser();
    threads = new OnDemandPool(workers.threads, Platform.Role.AUXILIARY);
  }

  /** Runs a job for which {@code worker} has taken a slot. */
  void handOff(Job job, Worker worker) {
    shared.waker().ensureNotIdle();
    if (!FullHeap.attempt(START, job, worker)) {
      var _ = chooser.ended(job, worker.index, shared);
      chooser.putBack(job);
      // The event thread retries, and must be awake to do it soon.
      shared.waker().ensureAlert();
      if (warnings.allows(shared.platform().nowNanos())) {
        String message = "Could not start a thread for a Threaded task. The task waits for one.";
        Log.write(System.Logger.Level.WARNING, message, null);
        reporter.log(message);
      }
    }
  }

  private static void start(Job job, Worker worker) {
    BlockingPool pool = worker.workers.blockingPool;
    pool.threads.execute(pool.new SlotHolder(job, worker.index));
  }

  public Scheduler.Reservation reserve() {
    chooser.changeSlots(1);
    workers.wakeForReadyWork();
    AtomicBoolean returned = new AtomicBoolean();
    return () -> {
      FullStack.requireRoomToQueue();
      if (returned.compareAndSet(false, true)) {
        chooser.changeSlots(-1);
        threads.shrinkTo(chooser.slots.limit());
      }
    };
  }

  @Override
  public void keep(long nowNanos) {
    if (chooser.retryThreads()) {
      workers.wakeForReadyWork();
    }
  }

  @Override
  public boolean isPending() {
    return !chooser.slots.areAtRest();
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
        shared.platform().betweenJobs();
        if (chooser.ended(job, worker, shared)) {
          shared.waker().ensureAlert();
        }
        long now = chooser.needsTime() ? shared.getAsLong() : 0;
        job = chooser.takeKeepingSlot(worker, band, !(job instanceof ThreadJob), now);
        if (band != null && job != null && !band.equals(job.level.band)) {
          // The band may now take a slot that was free all along.
          workers.wakeForReadyWork();
        }
      }
    }

    @Override
    public void threadIsIdle() {
      chooser.returnSlot();
      workers.wakeForReadyWork();
      threads.shrinkTo(chooser.slots.limit());
    }
  }
}
