package duppy.api.internal.worker;

import duppy.api.Execution;
import duppy.api.internal.admission.Chooser;
import duppy.api.internal.admission.Place;
import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.runner.EngineThread;
import duppy.api.internal.runner.Reporter;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import java.nio.channels.SelectableChannel;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The workers as a group: whom to wake, who keeps time, and who polls which channel. */
public final class Workers implements Housekeeping {
  public static final long STIRRING = -1;

  /** Two sleepers wait for the next timer, and the first to get a core runs it. */
  private static final int TIMEKEEPERS = 2;

  public final BlockingPool blockingPool;
  public final Preemption preemption;
  public final ThreadRegistry threads;
  final Consumer<Throwable> onCrash;
  private final Shared shared;

  /** Never less than the number asleep. */
  private final AtomicInteger sleepers = new AtomicInteger();

  /** Set while an idle worker spins. A second one would only take a core from the busy. */
  final AtomicBoolean spinner = new AtomicBoolean();

  /** Never less than the number of workers that offer their local queues. */
  private final AtomicInteger offers = new AtomicInteger();

  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Worker[] all;

  public Workers(
      Shared shared, ThreadRegistry threads, Reporter reporter, Consumer<Throwable> onCrash) {
    this.shared = shared;
    this.threads = threads;
    this.onCrash = onCrash;
    blockingPool = new BlockingPool(shared, this, reporter);
    preemption = new Preemption(shared, this);
    all =
        IntStream.range(0, shared.partitions().initialWorkers())
            .mapToObj(index -> new Worker(shared, this, index))
            .toArray(Worker[]::new);
  }

  /** The caller must not change the array. */
  public Worker[] all() {
    return all;
  }

  public void start() {
    for (Worker worker : all) {
      threads.start((EngineThread) worker.runner().thread);
    }
  }

  /** Adds a worker. Only the reporter thread does so, and a stop waits for that thread. */
  void grow() {
    Worker[] before = all;
    Worker added = new Worker(shared, this, before.length);
    // Listed only once its thread exists, so no channel is ever left to a worker that never runs.
    // Until then nobody would wake it; the wake-up below makes it look again.
    threads.start((EngineThread) added.runner().thread);
    Worker[] after = Arrays.copyOf(before, before.length + 1);
    after[added.index] = added;
    all = after;
    added.parker.wake();
  }

  /**
   * Spreads channels over the workers that serve {@code partition}, the same way each time. While
   * that worker cannot open a poller, another's will do.
   */
  public IoDriver driverFor(SelectableChannel channel, @Nullable Partition partition) {
    Worker[] workers = all;
    int index = System.identityHashCode(channel) % workers.length;
    while (partition != null && !partition.isServedBy(index)) {
      index = (index + 1) % workers.length;
    }
    if (!workers[index].driver.tryOpen()) {
      for (Worker other : workers) {
        if (other.driver.isOpen()) {
          return other.driver;
        }
      }
    }
    return workers[index].driver;
  }

  /** Tries again to open the pollers that there were no descriptors for. */
  @Override
  public void keep(long nowNanos) {
    for (Worker worker : all) {
      worker.driver.retryOpen();
    }
  }

  @Override
  public boolean isPending() {
    for (Worker worker : all) {
      if (worker.driver.hasDeferredWatches()) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether any job is ready and lacks only a worker. */
  public boolean hasWork() {
    if (hasUnclaimedJobs()
        || shared.chooser().bestRank(ReadyQueue.ANY_WORKER) < PriorityLevel.RANKS) {
      return true;
    }
    for (Worker worker : all) {
      if (!worker.localQueue().isEmpty() || worker.driver.hasBacklog()) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether there are Immediate jobs that no worker has taken yet. */
  public boolean hasUnclaimedJobs() {
    for (Partition partition : shared.partitions().all()) {
      if (!partition.unclaimed.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Looks among the ready Immediate jobs. Exact only while no worker takes them. */
  public boolean anyImmediateJob(Predicate<Job> wanted) {
    return Stream.of(shared.partitions().all())
            .anyMatch(partition -> partition.unclaimed.anyMatch(wanted))
        || Stream.of(all).anyMatch(worker -> worker.localQueue().anyMatch(wanted));
  }

  /** Wakes a sleeper for the ready jobs of each partition, if one could start them. */
  public void wakeForReadyWork() {
    for (Partition partition : shared.partitions().all()) {
      boolean hasRanked = (partition.directRanks | partition.threadedRanks) != 0;
      if (!(hasRanked && wakeForRankedJob(partition)) && !partition.unclaimed.isEmpty()) {
        wakeForBatch(partition, false);
      }
    }
  }

  /** Returns whether it woke a sleeper. */
  boolean wakeForRankedJob(Partition partition) {
    if (hasSleepers()) {
      for (Worker worker : all) {
        if (worker.parker.isAsleep()
            && partition.isServedBy(worker.index)
            && worker.hasRankedJob()
            && worker.parker.wake()) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Returns {@link #STIRRING} while a task may be running or on its way between two queues, and
   * otherwise a number that changes whenever a worker has been at work.
   */
  public long restMark() {
    long mark = 0;
    for (Worker worker : all) {
      if (!worker.parker.isAsleep() || !worker.runsTasks()) {
        return STIRRING;
      }
      mark += Integer.toUnsignedLong(worker.parker.timesIdle());
    }
    return shared.chooser().hasTaskInSlot() ? STIRRING : mark;
  }

  /** A hint of whether a job of {@code level} would start at once, were the caller's to end. */
  public boolean hasRoomFor(PriorityLevel level, @Nullable Runner caller) {
    Chooser chooser = shared.chooser();
    if (chooser.hasReady(level.ranksAsUrgent())) {
      return false;
    }
    if (level.execution == Execution.THREADED && !chooser.slots.isOpenTo(level.rank)) {
      Job own = caller == null ? null : caller.outerJob();
      return own != null && own.level.equals(level);
    }
    Carrier own = Carrier.of(caller);
    Place held = own != null && own.run == Run.HANDED_ON ? own.place : null;
    for (Worker worker : all) {
      Carrier carrier = worker.carrier;
      long run = carrier.equals(own) ? Run.NONE : carrier.run;
      if (level.partition.isServedBy(worker.index)
          && (run <= Run.NONE || (chooser.hasRankedThreads && Run.rank(run) > level.rank))
          && chooser.places.isOpen(worker.index, level.rank, held)) {
        return true;
      }
    }
    return false;
  }

  /** A hint of whether a job of that rank runs, on its worker or preempted. */
  public boolean anyRunsAt(int rank) {
    for (Worker worker : all) {
      long run = worker.carrier.run;
      if (run > Run.NONE && Run.rank(run) == rank) {
        return true;
      }
    }
    return shared.chooser().places.anyRunsAt(rank);
  }

  /** Returns how many workers accept {@code level}. */
  public int countFor(PriorityLevel level) {
    int count = 0;
    for (Worker worker : all) {
      count += level.partition.isServedBy(worker.index) ? 1 : 0;
    }
    return count;
  }

  public boolean hasSleepers() {
    return sleepers.get() != 0;
  }

  void countSleepers(int change) {
    sleepers.addAndGet(change);
  }

  /** A worker with a place held elsewhere does not count as asleep. */
  public boolean areAllAsleep() {
    for (Worker worker : all) {
      if (!worker.parker.isAsleep()) {
        return false;
      }
    }
    return !shared.chooser().places.any();
  }

  /**
   * Wakes one sleeper that can run Immediate jobs of {@code partition}, or of any if that is null.
   * A napping one is soon back by itself, and is woken only if it is {@code urgent}.
   */
  boolean wakeForBatch(@Nullable Partition partition, boolean urgent) {
    if (hasSleepers()) {
      for (Worker worker : all) {
        if ((partition == null || partition.isServedBy(worker.index))
            && (urgent || !worker.parker.isNapping())
            && worker.runsTasks()
            && worker.parker.wake()) {
          return true;
        }
      }
    }
    return false;
  }

  public void wakeAll() {
    for (Worker worker : all) {
      worker.parker.wake();
    }
  }

  /** Sees to it that, if any worker is idle, one is awake when {@code deadlineNanos} comes. */
  public void ensureOneWakesBy(long deadlineNanos) {
    if (deadlineNanos != Nanos.NEVER && hasSleepers() && sleepersWakingBy(deadlineNanos) == 0) {
      wakeForBatch(null, true);
    }
  }

  boolean needsTimekeeper(long deadlineNanos) {
    return all.length <= TIMEKEEPERS || sleepersWakingBy(deadlineNanos) < TIMEKEEPERS;
  }

  private int sleepersWakingBy(long deadlineNanos) {
    int count = 0;
    for (Worker worker : all) {
      if (worker.parker.wakesBy(deadlineNanos)) {
        count++;
      }
    }
    return count;
  }

  /** Gives a held-up worker's local queue to whichever other worker next takes a batch. */
  public void offer(Worker heldUp) {
    if (all.length > 1) {
      offers.incrementAndGet();
      if (heldUp.offering.getAndSet(true)) {
        offers.decrementAndGet();
      }
      wakeForBatch(null, true);
    }
  }

  /** Does so for each worker that has Immediate jobs of its own, once no event loop does. */
  public void offerStrandedJobs() {
    for (Worker worker : all) {
      if (!worker.localQueue().isEmpty()) {
        offer(worker);
      }
    }
  }

  boolean hasOfferFor(Worker taker) {
    if (offers.get() > 0) {
      for (Worker other : all) {
        if (other.index != taker.index && other.offering.get()) {
          return true;
        }
      }
    }
    return false;
  }

  /** Links the jobs that other workers have offered in front of {@code rest}. */
  @Nullable Job takeOffers(Worker taker, @Nullable Job rest) {
    if (offers.get() > 0) {
      for (Worker other : all) {
        if (other.index != taker.index && other.offering.compareAndSet(true, false)) {
          offers.decrementAndGet();
          rest = other.localQueue().takeAll(rest);
        }
      }
    }
    return rest;
  }
}
