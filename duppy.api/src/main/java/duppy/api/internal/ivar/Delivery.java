package duppy.api.internal.ivar;

import duppy.api.internal.runner.Droppable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The callbacks that one fill gives to one executor, as one task. */
@SuppressWarnings("ReferenceEquality") // Waiters and marker executors are told apart by identity.
final class Delivery implements Runnable, Droppable {
  /** Runs on the filling thread. */
  static final Executor IN_PLACE = task -> task.run();

  /** Marks a cell with no executor: its waiters use that of the linked cell which gets filled. */
  static final Executor INHERITED = Runnable::run;

  private final Executor executor;
  private final Object outcome;

  /** Null once the task has started. */
  private @Nullable Waiter oldest;

  /** Set while {@code execute} is being called. Only that thread can find itself here. */
  private @Nullable Thread submitter;

  private Delivery(Executor executor, Object outcome, Waiter oldest) {
    this.executor = executor;
    this.outcome = outcome;
    this.oldest = oldest;
  }

  /** Releases every waiter of a ring, and then hands the callbacks to their executors. */
  static void dispatch(Waiter ring, Object outcome, Executor inherited) {
    if (!ring.isAlone()) {
      dispatchMany(ring, outcome, inherited);
    } else if (ring.release(outcome)) {
      new Delivery(executorOr(ring.executor(), inherited), outcome, ring).handOver();
    }
  }

  private static void dispatchMany(Waiter ring, Object outcome, Executor inherited) {
    Delivery first = null;
    // Linked cells share a ring, but each keeps its own executor.
    Map<Executor, Delivery> others = null;
    for (Waiter waiter = null, next = ring; waiter != next; ) {
      waiter = next;
      next = waiter.unlink();
      if (!waiter.release(outcome)) {
        continue;
      }
      Executor executor = executorOr(waiter.executor(), inherited);
      if (first == null) {
        first = new Delivery(executor, outcome, waiter);
      } else if (first.executor == executor) {
        first.add(waiter);
      } else {
        others = others == null ? new LinkedHashMap<>() : others;
        Delivery earlier = others.putIfAbsent(executor, new Delivery(executor, outcome, waiter));
        if (earlier != null) {
          earlier.add(waiter);
        }
      }
    }
    if (first != null) {
      first.handOver();
    }
    if (others != null) {
      others.values().forEach(Delivery::handOver);
    }
  }

  static Executor executorOr(Executor own, Executor inherited) {
    return own == INHERITED ? inherited : own;
  }

  private void add(Waiter waiter) {
    if (oldest != null) {
      oldest.append(waiter);
    }
  }

  /** Any executor may run the task in place, so each hand-over counts as a level of nesting. */
  private void handOver() {
    Trampoline trampoline = Trampoline.current();
    if (!trampoline.tryEnter()) {
      trampoline.postpone(this::submit);
      return;
    }
    try {
      submit();
    } finally {
      trampoline.leave();
    }
  }

  private void submit() {
    submitter = Thread.currentThread();
    try {
      executor.execute(this);
    } catch (Throwable failure) {
      boolean started = oldest == null;
      if (started || !(failure instanceof RejectedExecutionException)) {
        Trampoline.reportUncaught(failure);
      }
      if (!started) {
        dropped();
      }
    }
    submitter = null;
  }

  @Override
  public boolean runsCallbacks() {
    return true;
  }

  @Override
  public void dropped() {
    try {
      run();
    } catch (Throwable failure) {
      Trampoline.reportUncaught(failure);
    }
  }

  @Override
  public void run() {
    Waiter next = oldest;
    oldest = null;
    if (next == null) {
      return;
    }
    if (submitter == Thread.currentThread()
        && next.isAlone()
        && next instanceof Transform transform) {
      transform.fireChain(outcome);
      return;
    }
    Throwable thrown = null;
    for (Waiter waiter = null; waiter != next; ) {
      waiter = next;
      next = waiter.unlink();
      try {
        waiter.fire(outcome);
      } catch (Throwable failure) {
        if (thrown == null) {
          thrown = failure;
        } else if (thrown != failure) {
          thrown.addSuppressed(failure);
        }
      }
    }
    if (thrown != null) {
      Delivery.<RuntimeException>rethrow(thrown);
    }
  }

  /** Other JVM languages let a callback throw a checked exception, which must pass unchanged. */
  @SuppressWarnings("unchecked")
  private static <X extends Throwable> void rethrow(Throwable failure) throws X {
    throw (X) failure;
  }
}
