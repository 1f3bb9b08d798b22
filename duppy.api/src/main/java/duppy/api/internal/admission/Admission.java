package duppy.api.internal.admission;

import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.BandLimits;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.EventThreadWaker;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.support.Nanos;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Lets new work in, or refuses it after a stop, in a drain, past {@code maxPending} or past a limit
 * of its band.
 */
public final class Admission {
  public static final int UNLIMITED = 0;

  private final Platform platform;
  private final Partitions partitions;
  private final RunState state;
  private final EventThreadWaker waker;
  private final int limit;

  /**
   * In virtual time a stop aborts work in the order of its registration, so that it can be
   * replayed.
   */
  private final boolean ordered;

  private final AtomicInteger pending = new AtomicInteger();
  private final Set<Abortable> unfinished;

  public Admission(
      Platform platform, Partitions partitions, RunState state, EventThreadWaker waker, int limit) {
    this.platform = platform;
    this.partitions = partitions;
    this.state = state;
    this.waker = waker;
    this.limit = limit;
    ordered = !platform.isRealTime();
    unfinished =
        ordered
            ? Collections.synchronizedSet(new LinkedHashSet<>())
            : ConcurrentHashMap.newKeySet();
  }

  /** Returns whether work at {@code level} is counted, so that it must be released. */
  public boolean counts(PriorityLevel level) {
    return limit != UNLIMITED || level.band != null;
  }

  /** Returns whether new work would be let in now. It takes no lock, and allocates nothing. */
  public boolean admits(Object priority) {
    BandAccount band = partitions.bandOf(partitions.rankOf(priority));
    return !state.isEnding()
        && !isFull()
        && (band == null || (band.pending.get() < band.limits.pending() && !waitsTooLong(band)));
  }

  /** Returns whether the builder's own {@code maxPending} is reached. */
  public boolean isFull() {
    return limit != UNLIMITED && pending.get() >= limit;
  }

  /** Counts new work, or throws. */
  public void admit(PriorityLevel level) {
    state.requireTakesNewWork();
    BandAccount band = level.band;
    if (band != null) {
      admitTo(band);
    }
    if (limit != UNLIMITED && !BandAccount.tryCount(pending, limit)) {
      if (band != null) {
        band.pending.decrementAndGet();
        band.refused.increment();
      }
      throw new RejectedExecutionException(
          limit + " tasks are pending, which is the limit. Add less work, or raise maxPending.");
    }
  }

  private void admitTo(BandAccount band) {
    BandLimits limits = band.limits;
    boolean late = waitsTooLong(band);
    if (late || !band.tryCount()) {
      band.refused.increment();
      throw new RejectedExecutionException(
          late
              ? "The "
                  + limits
                  + " has a task that has waited longer than its maxWait of "
                  + Duration.ofNanos(limits.waitNanos())
                  + "."
              : "The " + limits + " has reached its maxPending of " + limits.pending() + ".");
    }
  }

  private boolean waitsTooLong(BandAccount band) {
    long most = band.limits.waitNanos();
    if (most == Nanos.NEVER) {
      return false;
    }
    long now = platform.nowNanos();
    return Math.max(partitions.oldestWaitNanos(band, now), band.permitWaits.oldestWaitNanos(now))
        > most;
  }

  /** Counts work that nothing may refuse. */
  public void count(PriorityLevel level) {
    change(level, 1);
  }

  public void release(PriorityLevel level) {
    change(level, -1);
  }

  /** Counts unfinished work at its new level. */
  @SuppressWarnings("ReferenceEquality")
  public static void move(PriorityLevel from, PriorityLevel to) {
    if (from.band != to.band) {
      changeBand(from.band, -1);
      changeBand(to.band, 1);
    }
  }

  private void change(PriorityLevel level, int change) {
    if (limit != UNLIMITED) {
      pending.addAndGet(change);
    }
    changeBand(level.band, change);
  }

  public static void changeBand(@Nullable BandAccount band, int change) {
    if (band != null) {
      band.pending.addAndGet(change);
    }
  }

  /** Admits and registers work. Without a level, it is a step of other work, and is not counted. */
  public void admit(Abortable work, @Nullable PriorityLevel level) {
    if (level != null) {
      admit(level);
    }
    // Register before the last check. A stop or a drain sets its flag and then visits the set.
    register(work);
    if (state.isClosed() || (level != null && state.drainRefusesCaller())) {
      deregister(work, level);
      throw state.refusal();
    }
  }

  /** A stop aborts registered work, and waits until it has deregistered. */
  public void register(Abortable work) {
    unfinished.add(work);
  }

  public void deregister(Abortable work, @Nullable PriorityLevel countedAt) {
    if (countedAt != null) {
      release(countedAt);
    }
    unfinished.remove(work);
    if (state.isClosed() && unfinished.isEmpty()) {
      waker.wake();
    }
  }

  public Collection<Abortable> registered() {
    return ordered ? new ArrayList<>(unfinished) : unfinished;
  }
}
