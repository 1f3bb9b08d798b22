package duppy.api.internal.runtime;

import duppy.api.internal.poll.IoDriver;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import java.nio.channels.SelectableChannel;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The workers as a group: whom to wake, who keeps time, and who polls which channel. */
public final class Workers implements Housekeeping {
  /** Two sleepers wait for the next timer, and the first to get a core runs it. */
  private static final int TIMEKEEPERS = 2;

  private final RunState state;
  private final Partitions partitions;
  private final ReadyQueue ready;
  private final ThreadRegistry threads;
  private final BiFunction<Workers, Integer, Worker> newWorker;

  /** Never less than the number asleep. */
  private final AtomicInteger sleepers = new AtomicInteger();

  /** Set while an idle worker spins. A second one would only take a core from the busy. */
  final AtomicBoolean spinner = new AtomicBoolean();

  /** Never less than the number of workers that offer their local queues. */
  private final AtomicInteger offers = new AtomicInteger();

  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Worker[] all;

  public Workers(
      RunState state,
      Partitions partitions,
      ReadyQueue ready,
      ThreadRegistry threads,
      BiFunction<Workers, Integer, Worker> newWorker) {
    this.state = state;
    this.partitions = partitions;
    this.ready = ready;
    this.threads = threads;
    this.newWorker = newWorker;
    all =
        IntStream.range(0, partitions.initialWorkers())
            .mapToObj(index -> newWorker.apply(this, index))
            .toArray(Worker[]::new);
  }

  /** The caller must not change the array. */
  public Worker[] all() {
    return all;
  }

  void start() {
    for (Worker worker : all) {
      threads.start(worker.thread);
    }
  }

  /** Adds a worker. Only the reporter thread does so, and a stop waits for that thread. */
  void grow() {
    Worker[] before = all;
    Worker added = newWorker.apply(this, before.length);
    // Listed only once its thread exists, so no channel is ever left to a worker that never runs.
    // Until then nobody would wake it; the wake-up below makes it look again.
    threads.start(added.thread);
    Worker[] after = Arrays.copyOf(before, before.length + 1);
    after[added.index] = added;
    all = after;
    added.parker.wake();
  }

  /** Returns the worker that runs the calling code, if it is one of this scheduler's. */
  @Nullable Worker ofCaller() {
    Runner runner = Runner.current(state);
    return runner == null ? null : runner.worker;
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
    return Arrays.stream(all).anyMatch(worker -> worker.driver.hasDeferredWatches());
  }

  boolean hasWork(Partition partition) {
    return !partition.unclaimed.isEmpty() || ready.hasTakeable(partition);
  }

  /** Returns whether any job is ready and lacks only a worker. */
  public boolean hasWork() {
    for (Partition partition : partitions.all()) {
      if (hasWork(partition)) {
        return true;
      }
    }
    for (Worker worker : all) {
      if (!worker.localQueue().isEmpty() || worker.driver.hasBacklog()) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether there are Immediate jobs that no worker has taken yet. */
  boolean hasUnclaimedJobs() {
    for (Partition partition : partitions.all()) {
      if (!partition.unclaimed.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Looks among the ready Immediate jobs. Exact only while no worker takes them. */
  boolean anyImmediateJob(Predicate<Job> wanted) {
    return Stream.of(partitions.all()).anyMatch(partition -> partition.unclaimed.anyMatch(wanted))
        || Stream.of(all).anyMatch(worker -> worker.localQueue().anyMatch(wanted));
  }

  public void wakeForReadyWork() {
    for (Partition partition : partitions.all()) {
      if (hasWork(partition)) {
        wakeOne(partition, ready.hasTakeable(partition));
      }
    }
  }

  boolean hasSleepers() {
    return sleepers.get() != 0;
  }

  void countSleepers(int change) {
    sleepers.addAndGet(change);
  }

  boolean areAllAsleep() {
    for (Worker worker : all) {
      if (!worker.parker.isAsleep()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Wakes one sleeper that serves {@code partition}, or any sleeper if that is null. A napping one
   * is soon back by itself, and is woken only if it is {@code urgent}.
   */
  void wakeOne(@Nullable Partition partition, boolean urgent) {
    if (hasSleepers()) {
      for (Worker worker : all) {
        if ((partition == null || partition.isServedBy(worker.index))
            && (urgent || !worker.parker.isNapping())
            && worker.parker.wake()) {
          return;
        }
      }
    }
  }

  void wakeAll() {
    for (Worker worker : all) {
      worker.parker.wake();
    }
  }

  /** Sees to it that, if any worker is idle, one is awake when {@code deadlineNanos} comes. */
  public void ensureOneWakesBy(long deadlineNanos) {
    if (deadlineNanos != Nanos.NEVER && hasSleepers() && sleepersWakingBy(deadlineNanos) == 0) {
      wakeOne(null, true);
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
  void offer(Worker heldUp) {
    if (all.length > 1) {
      offers.incrementAndGet();
      if (heldUp.offering.getAndSet(true)) {
        offers.decrementAndGet();
      }
      wakeOne(null, true);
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
