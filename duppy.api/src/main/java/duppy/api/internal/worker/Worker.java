package duppy.api.internal.worker;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.queue.ImmediateQueue;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.runner.EngineThread;
import duppy.api.internal.runner.Runner;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Consumer;

/**
 * The right to run one job at a time, with its own batch and poller. A {@link Carrier} runs its
 * loop, until a job of that one is in the way; then {@link Preemption} hands it on to another.
 */
public final class Worker {
  private static final AtomicIntegerFieldUpdater<Worker> URGENCY =
      AtomicIntegerFieldUpdater.newUpdater(Worker.class, "urgency");
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  public final int index;
  public final IoDriver driver;
  public final WorkerParker parker;

  /** The name of each thread that carries it. */
  final String name;

  final Shared shared;
  final Workers workers;
  final PollPacer pacer;
  final Preemption.Successor successor;
  final AtomicBoolean offering = new AtomicBoolean();

  /** Used by one carrier at a time: that of a handed-on task while it runs, or else the present. */
  volatile Batch batch = new Batch();

  /** Replaced only while it runs a job, or is parked. */
  volatile Carrier carrier;

  /**
   * A hint of the urgency of its latest job, kept while ranked threads exist. It seldom changes.
   */
  volatile int urgency;

  /** A hint of whether a job from which it was handed on is blocked, or has run for long. */
  volatile boolean isHeldLong;

  Worker(Shared shared, Workers workers, int index) {
    this.shared = shared;
    this.workers = workers;
    this.index = index;
    parker = new WorkerParker(this);
    driver =
        new IoDriver(
            shared.platform(), parker::wake, shared.waker()::ensureNotIdle, workers.onCrash);
    pacer = new PollPacer(shared, driver);
    EngineThread first = workers.threads.create(Platform.Role.WORKER, _ -> carry());
    name = workers.threads.namePrefix + "worker-" + index;
    first.setName(name);
    carrier = new Carrier(this, first.runner);
    first.runner.duty = carrier;
    successor = workers.preemption.new Successor(this);
  }

  private void carry() {
    carrier.work();
  }

  void hintUrgency(int latest) {
    URGENCY.lazySet(this, latest);
  }

  /** Returns the runner of its present carrier. */
  public Runner runner() {
    return carrier.runner;
  }

  public boolean runsJob() {
    return carrier.run != Run.NONE;
  }

  /** Returns whether it may start a task, which it may not while one that it began still runs. */
  boolean runsTasks() {
    return !shared.chooser().places.hasTask(index);
  }

  public ImmediateQueue localQueue() {
    return batch.followers;
  }

  /** A hint of whether an Immediate job waits for this worker. */
  public boolean hasImmediateWork() {
    for (Partition partition : shared.partitions().all()) {
      if (partition.isServedBy(index) && !partition.unclaimed.isEmpty()) {
        return true;
      }
    }
    return !localQueue().isEmpty() || driver.hasBacklog();
  }

  boolean hasWork() {
    return driver.hasBacklog()
        || ((hasImmediateWork() || workers.hasOfferFor(this)) && runsTasks())
        || hasRankedJob();
  }

  boolean hasRankedJob() {
    return !isSurplus() && shared.chooser().hasJobFor(index);
  }

  /** A quick first half of {@link #isSurplus}. */
  boolean mayBeSurplus() {
    return index >= CORES
        && shared.chooser().hasRankedThreads
        && !shared.partitions().isSelective();
  }

  /**
   * Returns whether earlier workers can fill the cores with short stretches. More would only take
   * turns with them, and starve the compiler and the server's own threads.
   */
  boolean isSurplus() {
    if (!mayBeSurplus() || shared.chooser().places.any(index)) {
      return false;
    }
    int found = 0;
    for (int other = 0; other < index && found < CORES; other++) {
      found += workers.all()[other].isInShortStretches() ? 1 : 0;
    }
    return found == CORES;
  }

  private boolean isInShortStretches() {
    return !isHeldLong && runsTasks() && !Run.isTask(carrier.run);
  }

  /** Visits the Immediate jobs that are ready at this worker. Exact only while it is held up. */
  public void forEachReady(Consumer<Job> visitor) {
    localQueue().forEach(visitor);
    ImmediateQueue.forEach(batch.rest, visitor);
  }
}
