package duppy.api.internal.worker;

import duppy.api.Execution;
import duppy.api.internal.admission.Chooser;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.VirtualJob;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.timer.TimerSetter;
import duppy.api.internal.timer.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts a job where it waits, for its time or for a worker, and wakes whoever must see to it. */
public final class Dispatcher implements TimerSetter {
  private static final Consumer<Job> DROP = Job::drop;

  /** In place of a deadline, for a job that no timer made ready. */
  public static final long NOW = -1;

  private final Shared shared;
  private final RunState state;
  private final Chooser chooser;
  private final Timers timers;
  private final Workers workers;
  public final LatenessSampler lateness;

  /** Orders Immediate jobs across partitions; unused when there is only one. */
  private final AtomicLong immediateOrder = new AtomicLong();

  public Dispatcher(Shared shared, Workers workers, LatenessSampler lateness) {
    this.shared = shared;
    state = shared.state();
    chooser = shared.chooser();
    timers = shared.timers();
    this.workers = workers;
    this.lateness = lateness;
  }

  /** Makes a job ready. From here on it may be running, so the caller must leave it alone. */
  public void enqueue(Job job, long dueNanos) {
    Carrier caller = Carrier.of(Runner.current(state));
    int random = caller != null ? caller.nextRandom() : ThreadLocalRandom.current().nextInt();
    job.readyStamp = lateness.stamp(job.level, dueNanos, random);
    publish(job, caller, false);
  }

  /** Moves a job to another rank, if it is in the ready queue. */
  public void move(Job job, Supplier<PriorityLevel> target) {
    if (chooser.requeue(job, target, shared.getAsLong())) {
      // It may now have a slot, or be more urgent than what runs.
      workers.wakeForReadyWork();
      preemptFor(0);
    }
  }

  /** Makes an Immediate job of one that is in the ready queue, if it is. */
  public void hurry(Job job) {
    if (chooser.remove(job)) {
      job.level = job.level.partition.level(Execution.IMMEDIATE, job.level.rank);
      enqueue(job, NOW);
    }
  }

  /** Makes a job ready again that a worker took and could not run. It goes first in its rank. */
  public void putBack(Job job) {
    publish(job, null, true);
  }

  private void publish(Job job, @Nullable Carrier caller, boolean first) {
    PriorityLevel level = job.level;
    Partition partition = level.partition;
    // Whoever waits behind it for a lock may be more urgent than it is itself.
    int urgency = job.lane() == Lane.FRONT ? 0 : level.urgency;
    boolean isSeenTo;
    if (level.execution == Execution.IMMEDIATE) {
      isSeenTo =
          !pushImmediate(job, partition, caller)
              || looksAt(caller, partition)
              || workers.wakeForBatch(partition, false);
    } else {
      chooser.add(job, first);
      isSeenTo = looksAt(caller, partition) || workers.wakeForRankedJob(partition);
    }
    if (!isSeenTo) {
      preemptFor(urgency);
    }
    // Publish before this check. A stop sets its flag and then empties the queues.
    if (state.isStopping()) {
      dropReady();
    }
  }

  private static boolean looksAt(@Nullable Carrier caller, Partition partition) {
    return caller != null && caller.isLooking() && partition.isServedBy(caller.worker.index);
  }

  private void preemptFor(int urgency) {
    if (chooser.hasRankedThreads) {
      // The floor needs the event thread, even while every worker sleeps.
      shared.waker().ensureAlert();
      workers.preemption.check(urgency);
    }
  }

  /** Returns whether to wake a worker. Only the first job needs one, since it takes them all. */
  private boolean pushImmediate(Job job, Partition partition, @Nullable Carrier caller) {
    BandAccount band = job.level.band;
    if (band != null) {
      band.noteImmediateAdded(LatenessSampler.readyNanos(job));
    }
    if (caller != null && caller.keepsImmediateJobs(partition)) {
      caller.worker.localQueue().push(job);
      return false;
    }
    if (shared.partitions().isSelective()) {
      job.order = immediateOrder.getAndIncrement();
    }
    return partition.unclaimed.push(job);
  }

  /** Sets a timer. After a stop it is taken off again, and dropped. */
  @Override
  public void setTimer(Timer timer, long deadlineNanos, long nowNanos) {
    Carrier caller = Carrier.of(Runner.current(state));
    timers.add(timer, deadlineNanos, nowNanos, caller == null ? 0 : caller.worker.index);
    if (state.isClosed() && timers.remove(timer)) {
      timer.drop();
    }
  }

  /** Takes a cancelled job out of the timers or the ready queue, so that it can be collected. */
  public void withdraw(Job job) {
    if (!timers.remove(job)) {
      chooser.remove(job);
    }
  }

  @Override
  public boolean cancelTimer(Timer timer) {
    return timers.remove(timer);
  }

  /** After a close these only unwind, and a task that holds their slot may be waiting for that. */
  public void dropReadyComputations() {
    List<Job> found = new ArrayList<>();
    var _ = chooser.anyMatch(job -> job instanceof VirtualJob && !found.add(job));
    for (Job job : found) {
      if (chooser.remove(job)) {
        FullHeap.untilDone(DROP, job);
      }
    }
  }

  public void dropReady() {
    for (Job job = chooser.takeAny(); job != null; job = chooser.takeAny()) {
      FullHeap.untilDone(DROP, job);
    }
    for (Partition partition : shared.partitions().all()) {
      dropAll(partition.unclaimed);
    }
    for (Worker worker : workers.all()) {
      dropAll(worker.localQueue());
    }
  }

  private static void dropAll(ImmediateQueue queue) {
    for (Job job = queue.takeAll(null), following; job != null; job = following) {
      following = job.next;
      job.next = null;
      FullHeap.untilDone(DROP, job);
    }
  }
}
