package duppy.api.internal.runtime;

import duppy.api.Execution;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.BandAccount;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.timer.TimerSetter;
import duppy.api.internal.timer.Timers;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts a job where it waits, for its time or for a worker, and wakes whoever must see to it. */
public final class Dispatcher implements TimerSetter {
  /** In place of a deadline, for a job that no timer made ready. */
  public static final long NOW = -1;

  private final Platform platform;
  private final RunState state;
  private final Partitions partitions;
  private final ReadyQueue ready;
  private final Timers timers;
  private final Workers workers;
  public final LatenessSampler lateness;

  /** Orders Immediate jobs across partitions; unused when there is only one. */
  private final AtomicLong immediateOrder = new AtomicLong();

  public Dispatcher(
      Platform platform,
      RunState state,
      Partitions partitions,
      ReadyQueue ready,
      Timers timers,
      Workers workers,
      LatenessSampler lateness) {
    this.platform = platform;
    this.state = state;
    this.partitions = partitions;
    this.ready = ready;
    this.timers = timers;
    this.workers = workers;
    this.lateness = lateness;
  }

  /** Makes a job ready. From here on it may be running, so the caller must leave it alone. */
  public void enqueue(Job job, long dueNanos) {
    Worker caller = workers.ofCaller();
    int random = caller != null ? caller.nextRandom() : ThreadLocalRandom.current().nextInt();
    job.readyStamp = lateness.stamp(job.level, dueNanos, random);
    publish(job, caller, false);
  }

  /** Moves a job to another rank, if it is in the ready queue. */
  public void move(Job job, Supplier<PriorityLevel> target) {
    if (ready.move(job, target, platform.nowNanos())) {
      // Its new band may have a slot for it.
      workers.wakeForReadyWork();
    }
  }

  /** Makes an Immediate job of one that is in the ready queue, if it is. */
  public void hurry(Job job) {
    if (ready.remove(job)) {
      job.level = job.level.partition.level(Execution.IMMEDIATE, job.level.rank);
      enqueue(job, NOW);
    }
  }

  /** Makes a job ready again that a worker took and could not run. It goes first in its rank. */
  public void putBack(Job job) {
    publish(job, null, true);
  }

  private void publish(Job job, @Nullable Worker caller, boolean first) {
    Partition partition = job.level.partition;
    boolean immediate = job.level.execution == Execution.IMMEDIATE;
    // Asked first: a ranked thread may leave its worker while it waits for the queue's lock.
    boolean callerLooks =
        caller != null && caller.isLooking() && partition.isServedBy(caller.index);
    boolean needsWorker = immediate ? pushImmediate(job, partition, caller) : ready.add(job, first);
    if (needsWorker && !callerLooks) {
      workers.wakeOne(partition, !immediate);
    }
    // Publish before this check. A stop sets its flag and then empties the queues.
    if (state.isStopping()) {
      dropReady();
    }
  }

  /** Returns whether to wake a worker. Only the first job needs one, since it takes them all. */
  private boolean pushImmediate(Job job, Partition partition, @Nullable Worker caller) {
    BandAccount band = job.level.band;
    if (band != null) {
      band.noteImmediateAdded(job);
    }
    if (caller != null && caller.keepsImmediateJobs(partition)) {
      caller.localQueue().push(job);
      return false;
    }
    if (partitions.isSelective()) {
      job.order = immediateOrder.getAndIncrement();
    }
    return partition.unclaimed.push(job);
  }

  /** Sets a timer. After a stop it is taken off again, and dropped. */
  @Override
  public void setTimer(Timer timer, long deadlineNanos, long nowNanos) {
    Worker caller = workers.ofCaller();
    timers.add(timer, deadlineNanos, nowNanos, caller == null ? 0 : caller.index);
    if (state.isClosed() && timers.remove(timer)) {
      timer.drop();
    }
  }

  /** Takes a cancelled job out of the timers or the ready queue, so that it can be collected. */
  public void withdraw(Job job) {
    if (!timers.remove(job)) {
      ready.remove(job);
    }
  }

  @Override
  public boolean cancelTimer(Timer timer) {
    return timers.remove(timer);
  }

  void dropReady() {
    ready.clear(Job::drop);
    for (Partition partition : partitions.all()) {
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
      job.drop();
    }
  }
}
