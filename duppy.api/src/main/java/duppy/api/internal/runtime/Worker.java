package duppy.api.internal.runtime;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timers;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One dispatching thread: it alternates the batch of Immediate jobs with one ranked job. */
public final class Worker {
  private static final int JOBS_BETWEEN_SHARING = 1024;
  private static final int SMALLEST_SHARED_BATCH = 8;

  public final int index;
  public final IoDriver driver;
  final WorkerParker parker;
  final PollPacer pacer;
  final AtomicBoolean offering = new AtomicBoolean();
  final EngineThread thread;

  /** The spare carrier that takes and runs this worker's jobs. See {@link #tryBorrow}. */
  private final AtomicReference<@Nullable Runner> borrower = new AtomicReference<>();

  private final Platform platform;
  private final RunState state;
  private final Partitions partitions;
  private final ReadyQueue ready;
  private final Timers timers;
  private final Workers workers;
  private final BlockingPool blockingPool;
  private final EventThreadWaker waker;
  private final Runner runner;

  volatile Batch batch = new Batch();

  // Used by this worker's thread and by the computation that it is running.
  private boolean looking = true;
  private boolean inBatch;
  private boolean wasAloneAtLastBatch = true;
  private boolean mayHaveLeftTimers;
  private int jobsSinceSharing;
  private int seed;

  public Worker(
      Platform platform,
      RunState state,
      Partitions partitions,
      ReadyQueue ready,
      Timers timers,
      Workers workers,
      BlockingPool blockingPool,
      EventThreadWaker waker,
      ThreadRegistry threads,
      Consumer<Throwable> onCrash,
      int index) {
    this.platform = platform;
    this.state = state;
    this.partitions = partitions;
    this.ready = ready;
    this.timers = timers;
    this.workers = workers;
    this.blockingPool = blockingPool;
    this.waker = waker;
    this.index = index;
    parker = new WorkerParker(platform, state, ready, timers, workers, this);
    driver = new IoDriver(platform, parker::wake, waker::ensureNotIdle, onCrash);
    pacer = new PollPacer(platform, ready, timers, driver);
    thread = threads.create(Platform.Role.WORKER, this, _ -> work(onCrash));
    runner = thread.runner;
  }

  private void work(Consumer<Throwable> onCrash) {
    while (!state.isStopping()) {
      try {
        dispatch();
      } catch (OutOfMemoryError full) {
        // Work stays in its queue until a step that cannot fail takes it out.
        FullHeap.pause();
      } catch (Throwable failure) {
        onCrash.accept(failure);
      }
    }
    // A spare carrier may have left part of a batch.
    for (Job job = batch.takeNext(); job != null; job = batch.takeNext()) {
      job.drop();
    }
  }

  /** One round of the loop. The stress tests call it to play a worker. */
  void dispatch() {
    platform.betweenJobs();
    expireTimers();
    // Part of a batch is left only by a spare carrier, or if an error ended the last round.
    Job first = batch.rest == null ? takeBatch() : null;
    if (first != null) {
      if (batch.jobsTaken > Batch.JOBS_BEFORE_RENEWAL) {
        batch = batch.renewed();
      }
      batch.rest = first;
    }
    boolean hasBatch = batch.rest != null;
    if (hasBatch) {
      runBatch();
      expireTimers();
    }
    if (!runOneRanked() && !hasBatch && !driver.hasBacklog()) {
      parker.untilNeeded();
      mayHaveLeftTimers = true;
      jobsSinceSharing = 0;
    } else if (driver.isOpen() && (hasWork() || platform.nowNanos() >= timers.earliest())) {
      // With nothing else to do, the parker polls, and can block in that.
      pacer.serveSockets();
    }
  }

  private void expireTimers() {
    long earliest = timers.earliest();
    if (earliest != Nanos.NEVER) {
      long now = platform.nowNanos();
      if (now >= earliest) {
        timers.expire(now);
        mayHaveLeftTimers = true;
      }
    }
  }

  /** A hint of whether an Immediate job waits for this worker. */
  public boolean hasImmediateWork() {
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(index) && !partition.unclaimed.isEmpty()) {
        return true;
      }
    }
    return !localQueue().isEmpty() || driver.hasBacklog();
  }

  boolean hasWork() {
    if (!localQueue().isEmpty() || driver.hasBacklog() || workers.hasOfferFor(this)) {
      return true;
    }
    for (Partition partition : partitions.all()) {
      if (partition.isServedBy(index) && workers.hasWork(partition)) {
        return true;
      }
    }
    return false;
  }

  @Nullable Job takeBatch() {
    wasAloneAtLastBatch = workers.all().length == 1;
    Job first = null;
    for (Partition partition : partitions.all()) {
      if (!partition.unclaimed.isEmpty() && partition.isServedBy(index)) {
        first = ImmediateQueue.merge(first, partition.unclaimed.takeAll(null));
      }
    }
    // A submitter fills a worker's own queue before it fills the unclaimed one, never after.
    return localQueue().takeAll(workers.takeOffers(this, first));
  }

  private void runBatch() {
    shareBeforeRunning();
    looking = false;
    inBatch = true;
    int size = 0;
    Batch taken = batch;
    for (Job job = taken.takeNext(); job != null; job = taken.takeNext()) {
      execute(job);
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
      if (batchSize >= SMALLEST_SHARED_BATCH && !localQueue().isEmpty() && workers.hasSleepers()) {
        workers.offer(this);
      }
    }
  }

  ImmediateQueue localQueue() {
    return batch.followers;
  }

  private boolean runOneRanked() {
    Job job = ready.bestRank(index) < PriorityLevel.RANKS ? ready.take(index) : null;
    if (job == null) {
      return false;
    }
    if (ready.needsSlot(job)) {
      blockingPool.handOff(job, index);
      return true;
    }
    if (!localQueue().isEmpty() && workers.hasSleepers()) {
      workers.offer(this);
    }
    shareBeforeRunning();
    looking = false;
    execute(job);
    looking = true;
    return true;
  }

  private void execute(Job job) {
    runner.execute(job, true);
    Thread.interrupted();
    if (isBorrowed()) {
      platform.blockUntil(Nanos.NEVER, () -> !isBorrowed());
    }
  }

  /**
   * While a ranked thread is mounted here, gives the caller the batch and the right to run this
   * worker's tasks. The worker runs no other job until {@link #giveBack}, so its tasks never
   * overlap.
   */
  boolean tryBorrow(Runner spare) {
    if (!carriesThread() || !borrower.compareAndSet(null, spare)) {
      return false;
    }
    // Look after setting the borrower. Pairs with the worker, which unmounts and then reads it.
    boolean stillCarries = carriesThread();
    if (!stillCarries) {
      giveBack(spare);
    }
    return stillCarries;
  }

  void giveBack(Runner spare) {
    if (borrower.compareAndSet(spare, null)) {
      platform.unpark(thread);
    }
  }

  boolean isBorrowed() {
    return borrower.get() != null;
  }

  private boolean carriesThread() {
    return runner.running() instanceof ThreadJob job
        && thread.equals(VirtualThreads.carrierOf(job.thread));
  }

  /** For this worker, while it holds a job of {@code rank} that has not begun. */
  public boolean hasMoreUrgentWork(int rank) {
    expireTimers();
    return ready.bestRank(index) < rank;
  }

  /** User code may take any time, so others must now see to all that this worker leaves. */
  private void shareBeforeRunning() {
    waker.ensureAlert();
    if (workers.hasSleepers()) {
      workers.wakeForReadyWork();
      if (mayHaveLeftTimers) {
        workers.ensureOneWakesBy(timers.earliest());
      }
    }
    mayHaveLeftTimers = false;
  }

  /** Returns a number whose high bits pass for random, more cheaply than the JDK's generators. */
  int nextRandom() {
    seed += 0x9E3779B9;
    return (seed ^ seed >>> 16) * 0x85EBCA6B;
  }

  /** Notes that the computation or ranked thread which this worker was running has parked. */
  public void sliceEnded() {
    looking = !inBatch;
  }

  /** Returns whether this worker looks at the queues before it runs any more user code. */
  boolean isLooking() {
    return looking && !isBorrowed();
  }

  /**
   * Selective workers could not take over each other's jobs. A lone worker keeps none while older
   * ones are unclaimed, so that its batches are in the order in which their jobs became ready.
   */
  boolean keepsImmediateJobs(Partition partition) {
    return (inBatch || looking)
        && !partitions.isSelective()
        && (!wasAloneAtLastBatch || partition.unclaimed.isEmpty());
  }

  /** Visits the Immediate jobs that are ready at this worker. Exact only while it is held up. */
  public void forEachReady(Consumer<Job> visitor) {
    localQueue().forEach(visitor);
    ImmediateQueue.forEach(batch.rest, visitor);
  }
}
