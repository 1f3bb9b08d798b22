package duppy.api.internal.worker;

import duppy.api.Execution;
import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Inbox;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Lane;
import duppy.api.internal.timer.Alarm;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Puts a job where it waits, for its time or for a worker, and wakes whoever must see to it. */
public final class Dispatcher {
  /** In place of a deadline, for a job that no timer made ready. */
  public static final long NOW = -1;

  private final Core core;

  /** Orders Immediate jobs across lanes; unused when there is only one. */
  private final AtomicLong immediateOrder = new AtomicLong();

  public Dispatcher(Core core) {
    this.core = core;
  }

  /** Makes a job ready. From here on it may be running, so the caller must leave it alone. */
  public void enqueue(Job job, long dueNanos) {
    Worker caller = core.workers.ofCaller();
    job.readyStamp = core.lateness.stamp(job.route, dueNanos, caller);
    publish(job, caller, false);
  }

  /** Makes a job ready again that a worker took and could not run. It goes first in its rank. */
  public void putBack(Job job) {
    publish(job, null, true);
  }

  private void publish(Job job, @Nullable Worker caller, boolean first) {
    Lane lane = job.route.lane;
    boolean immediate = job.route.execution == Execution.IMMEDIATE;
    boolean needsWorker =
        immediate ? pushImmediate(job, lane, caller) : core.ranked.add(job, first);
    if (needsWorker && !(caller != null && caller.isLooking() && lane.isServedBy(caller.index))) {
      core.workers.wakeOne(lane, !immediate);
    }
    // Publish before this check. A stop sets its flag and then empties the queues.
    if (core.lifecycle.isStopping()) {
      dropReady();
    }
  }

  /** Only the first job of an inbox needs a worker woken: that one takes them all. */
  private boolean pushImmediate(Job job, Lane lane, @Nullable Worker caller) {
    if (caller != null && caller.keepsImmediateJobs(lane)) {
      caller.inbox().push(job);
      return false;
    }
    if (core.lanes.isSelective()) {
      job.order = immediateOrder.getAndIncrement();
    }
    return lane.unclaimed.push(job);
  }

  /** Sets an alarm. After a stop it is taken off again, and a job is dropped. */
  public void setAlarm(Alarm alarm, long deadlineNanos, long nowNanos) {
    Worker caller = core.workers.ofCaller();
    core.timers.add(alarm, deadlineNanos, nowNanos, caller == null ? 0 : caller.index);
    if (core.lifecycle.isClosed() && core.timers.remove(alarm) && alarm instanceof Job job) {
      job.drop();
    }
  }

  /** Takes a cancelled job out of the timers or the ranked queue, so that it can be collected. */
  public void withdraw(Job job) {
    if (!core.timers.remove(job)) {
      core.ranked.remove(job);
    }
  }

  public boolean hasWork(Lane lane) {
    return !lane.unclaimed.isEmpty() || core.ranked.hasTakeable(lane);
  }

  /** Returns whether any job is ready and lacks only a worker. */
  public boolean hasWork() {
    for (Lane lane : core.lanes.all()) {
      if (hasWork(lane)) {
        return true;
      }
    }
    for (Worker worker : core.workers.all()) {
      if (!worker.inbox().isEmpty()) {
        return true;
      }
    }
    return false;
  }

  public void wakeForReadyWork() {
    for (Lane lane : core.lanes.all()) {
      if (hasWork(lane)) {
        core.workers.wakeOne(lane, core.ranked.hasTakeable(lane));
      }
    }
  }

  public void dropReady() {
    core.ranked.clear(Job::drop);
    for (Lane lane : core.lanes.all()) {
      dropAll(lane.unclaimed);
    }
    for (Worker worker : core.workers.all()) {
      dropAll(worker.inbox());
    }
  }

  private static void dropAll(Inbox inbox) {
    for (Job job = inbox.takeAll(null); job != null; ) {
      Job following = job.next;
      job.next = null;
      job.drop();
      job = following;
    }
  }
}
