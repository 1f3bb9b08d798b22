package duppy.api.internal.engine;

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
  static final int UNLIMITED = 0;

  private final Lifecycle lifecycle;
  private final int limit;
  private final AtomicInteger pending = new AtomicInteger();
  private final boolean ordered;
  private final Set<Party> parties;

  /** With {@code ordered}, parties are visited oldest first, so that a stop can be replayed. */
  Admission(Lifecycle lifecycle, int limit, boolean ordered) {
    this.lifecycle = lifecycle;
    this.limit = limit;
    this.ordered = ordered;
    parties =
        ordered
            ? Collections.synchronizedSet(new LinkedHashSet<>())
            : ConcurrentHashMap.newKeySet();
  }

  public void requireOpen() {
    if (lifecycle.isClosed()) {
      throw stopped();
    }
  }

  public RejectedExecutionException stopped() {
    return new RejectedExecutionException("The scheduler has stopped and takes no more work.");
  }

  /** Returns whether the work was counted, in which case it must be released. */
  public boolean admit() {
    requireOpen();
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

  /** Admits a party, which a stop then waits for until it leaves. */
  public boolean admit(Party party) {
    boolean counted = admit();
    // Enter before the last check. A stop sets its flag and then visits the parties.
    enter(party);
    if (lifecycle.isClosed()) {
      leave(party, counted);
      throw stopped();
    }
    return counted;
  }

  public void enter(Party party) {
    parties.add(party);
  }

  public void leave(Party party, boolean counted) {
    if (counted) {
      release();
    }
    parties.remove(party);
    if (lifecycle.isClosed() && parties.isEmpty()) {
      lifecycle.partyLeft();
    }
  }

  public Collection<Party> parties() {
    return ordered ? new ArrayList<>(parties) : parties;
  }
}
