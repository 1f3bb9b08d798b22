package duppy.api.internal.worker;

import duppy.api.internal.admission.Chooser;
import duppy.api.internal.admission.Place;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread's time with a worker: the loop that alternates the batch of Immediate jobs with one
 * ranked job. It ends at a stop, or with the run from which the worker was handed on.
 */
public final class Carrier implements Runner.Duty {
  private static final Consumer<Carrier> DISPATCH = Carrier::dispatch;

  private static final AtomicLongFieldUpdater<Carrier> RUN =
      AtomicLongFieldUpdater.newUpdater(Carrier.class, "run");
  private static final int JOBS_BETWEEN_SHARING = 1024;
  private static final int SMALLEST_SHARED_BATCH = 8;

  public final Worker worker;
  final Runner runner;

  /** A {@link Run}. */
  volatile long run;

  /** What it holds once the worker is handed on. Set before the run is claimed. */
  volatile @Nullable Place place;

  /** Set while it is parked for lack of work. Whoever clears it carries the worker from then on. */
  private final AtomicBoolean isParked = new AtomicBoolean();

  private final Shared shared;
  private final Chooser chooser;
  private final Workers workers;

  // Used by this thread and by the computation that it is running.
  private boolean looking = true;
  private boolean inBatch;
  private boolean wasAloneAtLastBatch = true;
  private boolean mayHaveLeftTimers = true;
  private int jobsSinceSharing;
  private int seed;

  /** When the stretch that it has just run ended, or 0. That spares reading the clock again. */
  private long endedNanos;

  Carrier(Worker worker, Runner runner) {
    this.worker = worker;
    this.runner = runner;
    shared = worker.shared;
    chooser = shared.chooser();
    workers = worker.workers;
  }

  public static @Nullable Carrier of(@Nullable Runner runner) {
    return runner == null ? null : (Carrier) runner.duty;
  }

  void work() {
    while (!shared.state().isStopping() && run != Run.HANDED_ON) {
      try {
        // Work stays in its queue until a step that cannot fail takes it out.
        FullHeap.untilDone(DISPATCH, this);
      } catch (Throwable failure) {
        workers.onCrash.accept(failure);
      }
    }
    inBatch = run != Run.HANDED_ON && worker.runsTasks();
    dropBatch();
    runner.duty = null;
  }

  /** One round of the loop. The stress tests call it to play a worker. */
  void dispatch() {
    if (run == Run.HANDED_ON) {
      return;
    }
    shared.platform().betweenJobs();
    expireTimers();
    boolean hasBatch = worker.runsTasks() && takeBatch();
    if (hasBatch) {
      runBatch();
      if (run == Run.HANDED_ON) {
        return;
      }
      expireTimers();
    }
    IoDriver driver = worker.driver;
    if (!runOneRanked(hasBatch ? 0 : endedNanos) && !hasBatch && !driver.hasBacklog()) {
      worker.parker.untilNeeded();
      mayHaveLeftTimers = true;
      jobsSinceSharing = 0;
    } else if (driver.isOpen()
        && run != Run.HANDED_ON
        && (worker.hasWork() || shared.getAsLong() >= shared.timers().earliest())) {
      // With nothing else to do, the parker polls, and can block in that.
      worker.pacer.serveSockets();
    }
  }

  private void expireTimers() {
    long earliest = shared.timers().earliest();
    if (earliest != Nanos.NEVER) {
      long now = shared.platform().nowNanos();
      if (now >= earliest) {
        shared.timers().expire(now);
        mayHaveLeftTimers = true;
      }
    }
  }

  private boolean takeBatch() {
    // Part of a batch is left only if an error ended the last round.
    if (worker.batch.rest != null) {
      return true;
    }
    wasAloneAtLastBatch = workers.all().length == 1;
    Job first = null;
    for (Partition partition : shared.partitions().all()) {
      if (!partition.unclaimed.isEmpty() && partition.isServedBy(worker.index)) {
        first = ImmediateQueue.merge(first, partition.unclaimed.takeAll(null));
      }
    }
    // A submitter fills a worker's own queue before it fills the unclaimed one, never after.
    first = worker.localQueue().takeAll(workers.takeOffers(worker, first));
    if (first != null) {
      if (worker.batch.jobsTaken > Batch.JOBS_BEFORE_RENEWAL) {
        worker.batch = worker.batch.renewed();
      }
      worker.batch.rest = first;
    }
    return first != null;
  }

  private void runBatch() {
    long began = Run.of(chooser.hasRankedThreads ? shared.getAsLong() : 0, 0, true);
    int size = 0;
    try {
      begin(began);
      inBatch = true;
      Batch taken = worker.batch;
      for (Job job = taken.takeNext(); job != null; job = taken.takeNext()) {
        runner.execute(job, true);
        Thread.interrupted();
        size++;
      }
    } finally {
      inBatch = false;
      end();
    }
    spreadSteadyWork(size);
  }

  /** Jobs that keep making each other ready would otherwise all stay on one worker. */
  private void spreadSteadyWork(int batchSize) {
    jobsSinceSharing += batchSize;
    if (jobsSinceSharing >= JOBS_BETWEEN_SHARING) {
      jobsSinceSharing = 0;
      if (batchSize >= SMALLEST_SHARED_BATCH) {
        offerLocalQueue();
      }
    }
  }

  private void offerLocalQueue() {
    if (!worker.localQueue().isEmpty() && workers.hasSleepers()) {
      workers.offer(worker);
    }
  }

  private boolean runOneRanked(long stretchEndedNanos) {
    endedNanos = 0;
    if (!chooser.mayHaveJobFor(worker.index) || worker.isSurplus()) {
      return false;
    }
    long now =
        stretchEndedNanos > 0 ? stretchEndedNanos : chooser.needsTime() ? shared.getAsLong() : 0;
    Job job = chooser.take(worker.index, now);
    if (job == null) {
      if (chooser.hasRankedThreads) {
        // It may have been woken for a job that only another worker can start.
        workers.wakeForReadyWork();
      }
      return false;
    }
    if (chooser.slots.areNeededBy(job)) {
      workers.blockingPool.handOff(job, worker);
      return true;
    }
    offerLocalQueue();
    long began = Run.of(now, job.level.urgency, !(job instanceof ThreadJob));
    try {
      begin(began);
      runner.execute(job, true);
      Thread.interrupted();
      endedNanos = job instanceof ThreadJob stretch ? stretch.lastRanNanos() : 0;
      if (chooser.ended(job, worker.index, shared)) {
        // Whoever counted on this worker to look is owed another.
        workers.wakeForReadyWork();
      }
    } finally {
      end();
    }
    return true;
  }

  /** User code may take any time, so others must now see to all that this worker leaves. */
  private void begin(long began) {
    looking = false;
    boolean mayBePreempted = chooser.hasRankedThreads;
    if (mayBePreempted && worker.urgency != Run.urgency(began)) {
      worker.urgency = Run.urgency(began);
    }
    // With no fence, this and a job that is added just now may miss each other, for one round.
    RUN.lazySet(this, began);
    shared.waker().ensureAlert();
    if (workers.hasSleepers()) {
      workers.wakeForReadyWork();
      if (mayHaveLeftTimers) {
        workers.ensureOneWakesBy(shared.timers().earliest());
      }
    }
    mayHaveLeftTimers = false;
    if (mayBePreempted) {
      preemptForReadyWork();
    }
  }

  private void preemptForReadyWork() {
    workers.preemption.check(
        worker.hasImmediateWork() ? 0 : 1 + chooser.bestRank(ReadyQueue.ANY_WORKER));
  }

  private void end() {
    long seen = run;
    looking = seen != Run.HANDED_ON && RUN.compareAndSet(this, seen, Run.NONE);
    if (!looking) {
      Place held = Objects.requireNonNull(place);
      looking = tryTakeBack();
      workers.preemption.release(worker, held);
    }
  }

  /**
   * Takes the worker from a carrier that is parked. To wake that one instead would leave this core
   * idle for as long as the kernel has it wait for another.
   */
  private boolean tryTakeBack() {
    Carrier present = worker.carrier;
    if (!present.isParked.compareAndSet(true, false)) {
      return false;
    }
    run = Run.NONE;
    mayHaveLeftTimers = true;
    worker.carrier = this;
    worker.parker.markAwake();
    shared.platform().unpark(present.runner.thread);
    return true;
  }

  /** Parks for lack of work, and returns whether it still has the worker. */
  boolean park(long deadlineNanos) {
    isParked.set(true);
    try {
      shared.platform().park(deadlineNanos, Platform.Pause.IDLE);
    } finally {
      if (!isParked.compareAndSet(true, false)) {
        place = null;
        run = Run.HANDED_ON;
      }
    }
    return run != Run.HANDED_ON;
  }

  /** For the caller's own Direct job: returns whether its place is now one of {@code level}. */
  public boolean tryChangeRank(PriorityLevel level) {
    long seen = run;
    if (seen == Run.HANDED_ON) {
      return Objects.requireNonNull(place).rank == level.rank;
    }
    if (!chooser.places.isOpen(worker.index, level.rank, null)
        || !RUN.compareAndSet(this, seen, Run.withUrgency(seen, level.urgency))) {
      return false;
    }
    if (chooser.hasRankedThreads) {
      // As at the start of a run, this and a job that is added just now may miss each other for a
      // round.
      worker.hintUrgency(level.urgency);
      if (level.urgency > Run.urgency(seen)) {
        preemptForReadyWork();
      }
    }
    return true;
  }

  /** For the thread that takes the worker over. Returns false if that run has ended. */
  boolean claim(long seen) {
    return RUN.compareAndSet(this, seen, Run.HANDED_ON);
  }

  /**
   * For the caller's own job: returns whether its worker has been handed on to a more urgent one.
   */
  public boolean isPreempted(int urgency) {
    return run == Run.HANDED_ON && worker.urgency < urgency && !worker.parker.isAsleep();
  }

  /** For a job of {@code rank} that has not begun. */
  public boolean hasMoreUrgentWork(int rank) {
    expireTimers();
    return chooser.bestRank(worker.index) < rank;
  }

  /** Returns the next job of the batch, if the current job may start that itself. */
  public @Nullable Job successor() {
    return runner.maySwitchJobs() ? worker.batch.rest : null;
  }

  /** Makes the {@link #successor} the current job. */
  public void switchToSuccessor() {
    runner.begin(Objects.requireNonNull(worker.batch.takeNext()));
  }

  /** For a stop: drops what is left of the batch that this carrier is in. */
  public void dropBatch() {
    for (Job job; inBatch && (job = worker.batch.takeNext()) != null; ) {
      job.drop();
    }
  }

  /** Notes that the computation or ranked thread which it was running has parked. */
  public void sliceEnded() {
    looking = !inBatch;
  }

  /** Returns whether it will look for any job of its worker before it runs more user code. */
  boolean isLooking() {
    return looking && !chooser.places.any(worker.index) && !worker.mayBeSurplus();
  }

  /**
   * Selective workers could not take over each other's jobs. A lone worker keeps none while older
   * ones are unclaimed, so that its batches are in the order in which their jobs became ready.
   */
  boolean keepsImmediateJobs(Partition partition) {
    return (inBatch || isLooking())
        && !shared.partitions().isSelective()
        && (!wasAloneAtLastBatch || partition.unclaimed.isEmpty());
  }

  /** Returns a number whose high bits pass for random, more cheaply than the JDK's generators. */
  int nextRandom() {
    seed += 0x9E3779B9;
    return (seed ^ seed >>> 16) * 0x85EBCA6B;
  }
}
