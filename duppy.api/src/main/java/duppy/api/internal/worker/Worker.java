package duppy.api.internal.worker;

import duppy.api.internal.engine.Core;
import duppy.api.internal.poll.PollStation;
import duppy.api.internal.ready.Inbox;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Lane;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.EngineThread;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One dispatching thread: it alternates the batch of Immediate jobs with one ranked job. */
public final class Worker {
  /** How long a busy worker leaves its sockets unpolled, when its jobs are shorter than that. */
  private static final long POLL_INTERVAL_NANOS = 30 * Nanos.MICRO;

  private static final int JOBS_BETWEEN_SHARING = 1024;
  private static final int SMALLEST_SHARED_BATCH = 8;

  public final int index;
  public final PollStation station;
  public final Sleep sleep;

  /** Guarded by {@code UserThreads}. */
  public int userThreads;

  final AtomicBoolean offering = new AtomicBoolean();
  final EngineThread thread;
  private final Core core;
  private final Seat seat;
  private volatile Batch batch = new Batch(null);

  // Used by this worker's thread and by the computation that it is running.
  private boolean looking = true;
  private boolean inBatch;
  private boolean wasAloneAtLastBatch = true;
  private boolean mayHaveLeftTimers;
  private int jobsSinceSharing;
  private int lot;

  Worker(Core core, int index) {
    this.core = core;
    this.index = index;
    station = new PollStation(core, this);
    sleep = new Sleep(core, this);
    thread = core.crew.create(Host.Role.WORKER, this, _ -> work());
    seat = thread.seat;
  }

  private void work() {
    while (!core.lifecycle.isStopping()) {
      try {
        dispatch();
      } catch (OutOfMemoryError full) {
        // Work stays in its queue until a step that cannot fail takes it out.
        FullHeap.pause();
      } catch (Throwable failure) {
        core.lifecycle.crash(failure);
      }
    }
  }

  /** One round of the loop. The stress tests call it to play a worker. */
  void dispatch() {
    core.host.betweenJobs();
    expireTimers();
    // With nothing else to do, the poll is left to the sleep, which can block in it.
    if (station.isOpen() && hasWork()) {
      pollIfDue();
    }
    Job first = takeBatch();
    if (first != null) {
      runBatch(batch.succeededBy(first));
      expireTimers();
    }
    if (!runOneRanked() && first == null) {
      sleep.untilNeeded();
      mayHaveLeftTimers = true;
      jobsSinceSharing = 0;
    }
  }

  private void expireTimers() {
    long earliest = core.timers.earliest();
    if (earliest != Nanos.NEVER) {
      long now = core.host.nowNanos();
      if (now >= earliest) {
        core.timers.expire(now);
        mayHaveLeftTimers = true;
      }
    }
  }

  private void pollIfDue() {
    if (core.host.nowNanos() - station.polledAtNanos() > POLL_INTERVAL_NANOS) {
      station.tryPoll();
    }
  }

  boolean hasWork() {
    if (!inbox().isEmpty() || core.workers.hasOfferFor(this)) {
      return true;
    }
    for (Lane lane : core.lanes.all()) {
      if (lane.isServedBy(index) && core.dispatcher.hasWork(lane)) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Job takeBatch() {
    wasAloneAtLastBatch = core.workers.all().length == 1;
    Job first = null;
    for (Lane lane : core.lanes.all()) {
      if (!lane.unclaimed.isEmpty() && lane.isServedBy(index)) {
        first = Inbox.merge(first, lane.unclaimed.takeAll(null));
      }
    }
    // A submitter fills a worker's own inbox before it fills the unclaimed one, never after.
    return inbox().takeAll(core.workers.takeOffers(this, first));
  }

  private void runBatch(Batch taken) {
    batch = taken;
    shareBeforeRunning();
    looking = false;
    inBatch = true;
    int size = 0;
    for (Job job = taken.takeNext(); job != null; job = taken.takeNext()) {
      seat.execute(job);
      Thread.interrupted();
      size++;
    }
    inBatch = false;
    looking = true;
    spreadSteadyWork(size);
  }

  /** Jobs that keep making each other ready would otherwise all stay on one worker. */
  private void spreadSteadyWork(int batchSize) {
    jobsSinceSharing += batchSize;
    if (jobsSinceSharing >= JOBS_BETWEEN_SHARING) {
      jobsSinceSharing = 0;
      if (batchSize >= SMALLEST_SHARED_BATCH && !inbox().isEmpty() && core.workers.hasSleepers()) {
        core.workers.offer(this);
      }
    }
  }

  Inbox inbox() {
    return batch.followers;
  }

  public @Nullable Job nextOfBatch() {
    return batch.rest;
  }

  public void takeNextOfBatch() {
    batch.takeNext();
  }

  private boolean runOneRanked() {
    Job job = hasRankedWork() ? core.ranked.take(index) : null;
    if (job == null) {
      return false;
    }
    if (core.ranked.needsSlot(job)) {
      core.auxiliaries.handOff(job, index);
      return true;
    }
    if (!inbox().isEmpty() && core.workers.hasSleepers()) {
      core.workers.offer(this);
    }
    shareBeforeRunning();
    looking = false;
    seat.execute(job);
    Thread.interrupted();
    looking = true;
    return true;
  }

  private boolean hasRankedWork() {
    for (Lane lane : core.lanes.all()) {
      if (lane.isServedBy(index) && core.ranked.hasTakeable(lane)) {
        return true;
      }
    }
    return false;
  }

  /** For this worker, while it holds a job of {@code rank} that has not begun. */
  public boolean hasMoreUrgentWork(int rank) {
    expireTimers();
    for (Lane lane : core.lanes.all()) {
      if (lane.isServedBy(index) && core.ranked.hasTakeableBelow(lane, rank)) {
        return true;
      }
    }
    return false;
  }

  /** User code may take any time, so others must now see to all that this worker leaves. */
  private void shareBeforeRunning() {
    core.watchdog.ensureAlert();
    if (core.workers.hasSleepers()) {
      core.dispatcher.wakeForReadyWork();
      if (mayHaveLeftTimers) {
        core.workers.ensureOneWakesBy(core.timers.earliest());
      }
    }
    mayHaveLeftTimers = false;
  }

  /** Returns a number whose high bits pass for random, more cheaply than the JDK's generators. */
  public int drawLot() {
    lot += 0x9E3779B9;
    return (lot ^ lot >>> 16) * 0x85EBCA6B;
  }

  /** Notes that the computation which this worker was running has parked. */
  public void sliceEnded() {
    looking = !inBatch;
  }

  /** Returns whether this worker looks at the queues before it runs any more user code. */
  boolean isLooking() {
    return looking;
  }

  /**
   * Selective workers could not take over each other's jobs. A lone worker keeps none while older
   * ones are unclaimed, so that its batches are in the order in which their jobs became ready.
   */
  boolean keepsImmediateJobs(Lane lane) {
    return (inBatch || looking)
        && !core.lanes.isSelective()
        && (!wasAloneAtLastBatch || lane.unclaimed.isEmpty());
  }

  /** Visits the Immediate jobs that are ready at this worker. Exact only while it is held up. */
  public void forEachReady(Consumer<Job> visitor) {
    inbox().forEach(visitor);
    Inbox.forEach(batch.rest, visitor);
  }
}
