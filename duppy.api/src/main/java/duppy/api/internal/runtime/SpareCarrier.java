package duppy.api.internal.runtime;

import duppy.api.Execution;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.BandAccount;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs ranked threads in place of one held-up worker, or of the budget, until that moves on. If a
 * pinned ranked thread holds the worker, it may wait for a task, so then this runs tasks too.
 */
final class SpareCarrier implements OnDemandPool.Work {
  private static final long NAP_NANOS = 100 * Nanos.MICRO;

  /** A task that waits for threads again and again should not need the event thread each time. */
  private static final long LINGER_NANOS = 5 * Nanos.MILLI;

  /** The thread that is waited for may be the least urgent, so one in so many is the oldest. */
  private static final int TAKES_PER_OLDEST = 8;

  /** Null for the budget. */
  final @Nullable Worker worker;

  volatile @Nullable Runner runner;

  private final SpareCarriers owner;
  private final int heldJobCount;
  private final boolean onlyWhileItWaits;
  private int takes;

  SpareCarrier(SpareCarriers owner, @Nullable Worker worker, boolean onlyWhileItWaits) {
    this.owner = owner;
    this.worker = worker;
    this.onlyWhileItWaits = onlyWhileItWaits;
    heldJobCount = worker == null ? 0 : worker.thread.runner.jobCount();
  }

  @Override
  public void run(Runner own) {
    runner = own;
    try {
      long leaveAtNanos = owner.platform.nowNanos() + LINGER_NANOS;
      while (isNeeded() && owner.platform.nowNanos() < leaveAtNanos) {
        Thread.interrupted();
        if (step(own)) {
          leaveAtNanos = owner.platform.nowNanos() + LINGER_NANOS;
        } else {
          owner.platform.park(owner.platform.nowNanos() + NAP_NANOS, Platform.Pause.IDLE);
        }
      }
    } catch (OutOfMemoryError full) {
      // No job was taken out and lost, and the event thread starts another spare.
    } finally {
      owner.active.remove(this);
    }
  }

  private boolean isNeeded() {
    return !owner.state.isStopping()
        && (worker == null
            ? owner.stuckSlots != null
            : worker.thread.runner.jobCount() == heldJobCount);
  }

  /** Returns whether it ran anything. */
  private boolean step(Runner own) {
    boolean oldest = ++takes % TAKES_PER_OLDEST == 0;
    if (worker == null) {
      SpareCarriers.StuckSlots stuck = owner.stuckSlots;
      Job job =
          stuck == null ? null : owner.ready.takeWithoutSlot(stuck.among(), stuck.ranks(), oldest);
      if (job != null) {
        own.execute(job, true);
      }
      return job != null;
    }
    if (onlyWhileItWaits && !SpareCarriers.isWaiting(worker.thread.runner)) {
      return false;
    }
    if (worker.tryBorrow(own)) {
      return runAnyJob(own, worker);
    }
    boolean ranImmediate = runImmediateThreads(own, worker);
    return run(own, worker, owner.ready.takeThread(worker.index, oldest)) || ranImmediate;
  }

  private boolean runAnyJob(Runner own, Worker borrowed) {
    Job job;
    try {
      if (borrowed.batch.rest == null) {
        borrowed.batch.rest = borrowed.takeBatch();
      }
      job = takes % 2 == 0 ? borrowed.batch.takeNext() : null;
      job = job != null ? job : owner.ready.take(borrowed.index);
      job = job != null ? job : borrowed.batch.takeNext();
      if (!(job instanceof ThreadJob)) {
        return run(own, borrowed, job);
      }
    } finally {
      borrowed.giveBack(own);
    }
    // This thread may be pinned in its turn, and the next spare must then be able to borrow.
    return run(own, borrowed, job);
  }

  /** Moves the newest Immediate threads to the ready queue, where one can be taken at a time. */
  private void moveNewestThreads(Partition partition) {
    // Linked through their own fields, oldest first, so that a full heap loses none.
    Job oldest = null;
    for (Job job; (job = partition.unclaimed.takeNewestThread()) != null; oldest = job) {
      job.next = oldest;
    }
    for (Job job = oldest, following; job != null; job = following) {
      following = job.next;
      job.next = null;
      BandAccount band = job.level.band;
      if (band != null) {
        band.noteImmediateTaken(job);
      }
      job.level = partition.level(Execution.DIRECT, 0);
      owner.dispatcher.enqueue(job, Dispatcher.NOW);
    }
  }

  /** The others cannot be unlinked, so they stay where they are, and later run empty. */
  private boolean runImmediateThreads(Runner own, Worker held) {
    Set<Job> found = new LinkedHashSet<>();
    Consumer<Job> collect =
        job -> {
          if (job instanceof ThreadJob thread
              && thread.isPending()
              && job.level.execution == Execution.IMMEDIATE) {
            found.add(job);
          }
        };
    held.forEachReady(collect);
    for (Partition partition : owner.partitions.all()) {
      if (partition.isServedBy(held.index)) {
        moveNewestThreads(partition);
        partition.unclaimed.forEach(collect);
      }
    }
    found.forEach(job -> own.execute(job, true));
    return !found.isEmpty();
  }

  private boolean run(Runner own, Worker held, @Nullable Job job) {
    if (job != null && owner.ready.needsSlot(job)) {
      owner.blockingPool.handOff(job, held.index);
    } else if (job != null) {
      own.execute(job, true);
    }
    return job != null;
  }
}
