package duppy.api.internal.worker;

import duppy.api.internal.engine.Core;
import duppy.api.internal.poll.PollStation;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Lane;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Seat;
import java.nio.channels.SelectableChannel;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The workers as a group: whom to wake, who keeps time, and who polls which channel. */
public final class Workers {
  /** Two sleepers wait for the next timer, and the first to get a core runs it. */
  private static final int TIMEKEEPERS = 2;

  private final Core core;

  /** Never less than the number asleep. */
  private final AtomicInteger sleepers = new AtomicInteger();

  /**
   * Set while an idle worker spins. One is enough, and more would only take cores from the busy.
   */
  final AtomicBoolean spinner = new AtomicBoolean();

  /** Never less than the number of workers that offer their inboxes. */
  private final AtomicInteger offers = new AtomicInteger();

  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Worker[] all;

  public Workers(Core core, int count) {
    this.core = core;
    Worker[] workers = new Worker[count];
    Arrays.setAll(workers, index -> new Worker(core, index));
    all = workers;
  }

  /** The caller must not change the array. */
  public Worker[] all() {
    return all;
  }

  public void start() {
    for (Worker worker : all) {
      core.crew.start(worker.thread);
    }
  }

  /** Adds a worker. Only the reporter thread does so, and a stop waits for that thread. */
  void grow() {
    Worker[] before = all;
    Worker added = new Worker(core, before.length);
    // Listed only once its thread exists, so no channel is ever left to a worker that never runs.
    // Until then nobody would wake it; the wake-up below makes it look again.
    core.crew.start(added.thread);
    Worker[] after = Arrays.copyOf(before, before.length + 1);
    after[added.index] = added;
    all = after;
    added.sleep.wake();
  }

  /** Returns the worker that the calling code occupies, if it is one of this scheduler's. */
  public @Nullable Worker ofCaller() {
    Seat seat = core.seatOfCaller();
    return seat == null ? null : seat.worker;
  }

  /**
   * Spreads channels over the workers that serve {@code lane}, the same way each time. While that
   * worker cannot open a poller, another's will do.
   */
  public PollStation stationFor(SelectableChannel channel, @Nullable Lane lane) {
    Worker[] workers = all;
    int index = System.identityHashCode(channel) % workers.length;
    while (lane != null && !lane.isServedBy(index)) {
      index = (index + 1) % workers.length;
    }
    if (!workers[index].station.tryOpen()) {
      for (Worker other : workers) {
        if (other.station.isOpen()) {
          return other.station;
        }
      }
    }
    return workers[index].station;
  }

  boolean awaitPoller() {
    for (Worker worker : all) {
      if (worker.station.hasDeferredWatches()) {
        return true;
      }
    }
    return false;
  }

  boolean hasSleepers() {
    return sleepers.get() != 0;
  }

  void countSleepers(int change) {
    sleepers.addAndGet(change);
  }

  public boolean areAllAsleep() {
    for (Worker worker : all) {
      if (!worker.sleep.isAsleep()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Wakes one sleeper that serves {@code lane}, or any sleeper if that is null. A napping one is
   * soon back by itself, and is woken only if it is {@code urgent}.
   */
  void wakeOne(@Nullable Lane lane, boolean urgent) {
    if (hasSleepers()) {
      for (Worker worker : all) {
        if ((lane == null || lane.isServedBy(worker.index))
            && (urgent || !worker.sleep.isNapping())
            && worker.sleep.wake()) {
          return;
        }
      }
    }
  }

  public void wakeAll() {
    for (Worker worker : all) {
      worker.sleep.wake();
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
      if (worker.sleep.wakesBy(deadlineNanos)) {
        count++;
      }
    }
    return count;
  }

  /** Gives a held-up worker's inbox to whichever other worker next takes a batch. */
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
          rest = other.inbox().takeAll(rest);
        }
      }
    }
    return rest;
  }
}
