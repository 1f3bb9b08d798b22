package duppy.io.nio.internal.scheduling;

import duppy.api.Event;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts the work that a socket has done since it last parked, and yields the worker once that is
 * over the budget. The unit of cost is the time that it takes to move one byte.
 */
public final class YieldBudget {
  /** The most that a long search or copy does between two checks of the budget. */
  public static final int SLICE = 64 * 1024;

  /** This is 256 KiB or 64 small operations, which take a fraction of a millisecond either way. */
  private static final int BUDGET = 256 * 1024;

  private static final int OPERATION_COST = BUDGET / 64;
  private static final Event AT_ONCE = Event.delay(Duration.ZERO);

  private final Scheduling<?> scheduling;
  private final Scheduler<?> scheduler;

  /** A reader and a writer may race on this, which only moves the next yield. */
  private int spent;

  /** Makes one with nothing spent. */
  public YieldBudget(Scheduling<?> scheduling) {
    this.scheduling = scheduling;
    scheduler = scheduling.scheduler();
  }

  /** Call this before an operation, so that a cancel here cannot lose what the operation got. */
  public void beforeOperation() {
    spend(OPERATION_COST);
    yieldIfSpent();
  }

  /** Charges for work that was done. It never parks. */
  public void spend(long cost) {
    spent = (int) Math.min(spent + cost, 2 * BUDGET);
  }

  /** Lets other work run if the budget is used up and the caller can park. */
  public void yieldIfSpent() {
    if (spent > BUDGET) {
      renew();
      if (scheduler.inComputation() || inRankedThread()) {
        scheduler.await(AT_ONCE);
      }
    }
  }

  private boolean inRankedThread() {
    return Thread.currentThread().isVirtual() && scheduler.currentPriority().isPresent();
  }

  /** Returns false if {@code deadline} has passed; else parks until it or {@code ready} comes. */
  public boolean awaitUnlessPast(@Nullable Duration deadline, Event... ready) {
    if (deadline == null) {
      await(ready);
    } else if (scheduler.now().compareTo(deadline) < 0) {
      Event[] events = Arrays.copyOf(ready, ready.length + 1);
      events[ready.length] = Event.deadline(deadline);
      await(events);
    } else {
      return false;
    }
    return true;
  }

  /** Starts the count again, as each park must. */
  public void renew() {
    spent = 0;
  }

  /** Parks, which renews the budget. */
  public List<Event> await(Event... events) {
    renew();
    return scheduling.await(events);
  }
}
