package duppy.io.nio.internal.scheduling;

import duppy.api.Event;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Does a socket's waiting, and makes a socket that never has to wait step aside now and then. */
public final class YieldBudget {
  private static final Event AT_ONCE = Event.delay(Duration.ZERO);

  /** A turn is 64 small operations or 256 KiB: a fraction of a millisecond either way. */
  private static final int TURN = 64;

  private static final int BYTES_PER_OPERATION = 4096;

  private final Scheduler<?> scheduler;

  /** A reader and a writer may race on this, which only moves the end of a turn. */
  private int spent;

  /** Makes one with a full turn. */
  public YieldBudget(Scheduler<?> scheduler) {
    this.scheduler = scheduler;
  }

  /** Comes before an operation, so that a cancel here cannot lose what the operation got. */
  public void beforeOperation() {
    if (++spent > TURN) {
      spent = 0;
      if (scheduler.inComputation()) {
        scheduler.await(AT_ONCE);
      }
    }
  }

  /** Charges for the bytes that an operation moved. */
  public void moved(long bytes) {
    spent += (int) (bytes / BYTES_PER_OPERATION);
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

  /** Parks, which begins a new turn. */
  public List<Event> await(Event... events) {
    spent = 0;
    return scheduler.await(events);
  }
}
