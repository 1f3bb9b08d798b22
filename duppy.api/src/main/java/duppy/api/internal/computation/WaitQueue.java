package duppy.api.internal.computation;

import duppy.api.Condition;
import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.wait.Wait;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A condition. A waiter joins the queue before it checks its predicate, so it misses no signal. */
public final class WaitQueue implements Condition {
  public final Core core;
  private final SequencedSet<Wait> waits = new LinkedHashSet<>();

  public WaitQueue(Core core) {
    this.core = core;
  }

  @Override
  public void await(BooleanSupplier ready) {
    awaitUntil(Nanos.NEVER, ready);
  }

  @Override
  public boolean await(Duration timeout, BooleanSupplier ready) {
    return awaitUntil(Nanos.after(core.host.nowNanos(), Nanos.of(timeout)), ready);
  }

  private boolean awaitUntil(long deadlineNanos, BooleanSupplier ready) {
    Fiber<?> fiber = core.parking.parker();
    boolean holdsSignal = false;
    try {
      while (true) {
        Wait wait = core.parking.newWait(fiber);
        enlist(wait);
        try {
          boolean isReady = ready.getAsBoolean();
          // The signal that woke this waiter has now had its look at the predicate.
          holdsSignal = false;
          long now = core.host.nowNanos();
          if (isReady || now >= deadlineNanos) {
            return isReady;
          }
          wait.until(deadlineNanos, now);
          core.parking.waitOut(fiber, wait);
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
      // A signal that this waiter took and then did not look into belongs to the next.
      if (holdsSignal) {
        signal();
      }
    }
  }

  @Override
  public void signal() {
    Wait oldest = takeOldest();
    while (oldest != null && !oldest.resume()) {
      oldest = takeOldest();
    }
  }

  @Override
  public void broadcast() {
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
