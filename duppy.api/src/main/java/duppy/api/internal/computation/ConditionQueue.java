package duppy.api.internal.computation;

import duppy.api.Condition;
import duppy.api.internal.library.SchedulerSupport;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Wait;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A condition. A waiter joins the queue before it checks its predicate, so it misses no signal. */
public final class ConditionQueue implements Condition {
  /** A scheduler that delegates hands out this condition, and libraries find the engine by it. */
  public final SchedulerSupport<?> support;

  private final Platform platform;
  private final Parking parking;
  private final SequencedSet<Wait> waits = new LinkedHashSet<>();

  public ConditionQueue(Platform platform, Parking parking, SchedulerSupport<?> support) {
    this.platform = platform;
    this.parking = parking;
    this.support = support;
  }

  @Override
  public void await(BooleanSupplier ready) {
    awaitUntil(Nanos.NEVER, ready);
  }

  @Override
  public boolean await(Duration timeout, BooleanSupplier ready) {
    return awaitUntil(Nanos.after(platform.nowNanos(), Nanos.of(timeout)), ready);
  }

  private boolean awaitUntil(long deadlineNanos, BooleanSupplier ready) {
    Parkable caller = parking.parker();
    boolean holdsSignal = false;
    try {
      while (true) {
        Wait wait = parking.newWait(caller);
        enlist(wait);
        try {
          boolean isReady = ready.getAsBoolean();
          // The predicate has now been checked for the signal that woke this waiter.
          holdsSignal = false;
          long now = platform.nowNanos();
          if (isReady || now >= deadlineNanos) {
            return isReady;
          }
          wait.until(deadlineNanos, now);
          parking.waitOut(caller, wait);
        } finally {
          wait.close();
          delist(wait);
          if (holdsSignal && wait.wasResumed()) {
            signal();
          }
          holdsSignal |= wait.wasResumed();
        }
      }
    } finally {
      // A signal for which this waiter never checked the predicate goes to the next waiter.
      if (holdsSignal) {
        signal();
      }
    }
  }

  @Override
  public void signal() {
    FullStack.requireRoomToEnd();
    Wait oldest = takeOldest();
    while (oldest != null && !oldest.resume()) {
      oldest = takeOldest();
    }
  }

  @Override
  public void broadcast() {
    FullStack.requireRoomToEnd();
    takeAll().forEach(Wait::resume);
  }

  private synchronized void enlist(Wait wait) {
    waits.add(wait);
  }

  private synchronized void delist(Wait wait) {
    waits.remove(wait);
  }

  private synchronized @Nullable Wait takeOldest() {
    return waits.isEmpty() ? null : waits.removeFirst();
  }

  private synchronized List<Wait> takeAll() {
    List<Wait> all = List.copyOf(waits);
    waits.clear();
    return all;
  }
}
