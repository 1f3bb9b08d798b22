package duppy.api.internal.runtime;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets new work in, or refuses it after a stop or past {@code maxPending}. */
public final class Admission {
  public static final int UNLIMITED = 0;

  private final RunState state;
  private final EventThreadWaker waker;
  private final int limit;
  private final boolean ordered;
  private final AtomicInteger pending = new AtomicInteger();
  private final Set<Abortable> unfinished;

  /** With {@code ordered}, a stop aborts the oldest work first, so that it can be replayed. */
  public Admission(RunState state, EventThreadWaker waker, int limit, boolean ordered) {
    this.state = state;
    this.waker = waker;
    this.limit = limit;
    this.ordered = ordered;
    unfinished =
        ordered
            ? Collections.synchronizedSet(new LinkedHashSet<>())
            : ConcurrentHashMap.newKeySet();
  }

  public boolean isLimited() {
    return limit != UNLIMITED;
  }

  /** Returns whether the work was counted, in which case it must be released. */
  public boolean admit() {
    state.requireOpen();
    if (limit == UNLIMITED) {
      return false;
    }
    if (pending.getAndUpdate(count -> count < limit ? count + 1 : count) >= limit) {
      throw new RejectedExecutionException(
          limit + " tasks are pending, which is the limit. Add less work, or raise maxPending.");
    }
    return true;
  }

  public void release() {
    pending.decrementAndGet();
  }

  /** Admits and registers work. */
  public boolean admit(Abortable work) {
    boolean counted = admit();
    // Register before the last check. A stop sets its flag and then visits the set.
    register(work);
    if (state.isClosed()) {
      deregister(work, counted);
      throw RunState.stopped();
    }
    return counted;
  }

  /** A stop aborts registered work, and waits until it has deregistered. */
  public void register(Abortable work) {
    unfinished.add(work);
  }

  public void deregister(Abortable work, boolean counted) {
    if (counted) {
      release();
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
