package duppy.api.internal.ivar;

import duppy.api.internal.runner.Droppable;
import duppy.api.internal.support.FullHeap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The callbacks that one fill gives to one executor, as one task. */
@SuppressWarnings("ReferenceEquality") // Waiters and marker executors are told apart by identity.
final class Delivery implements Runnable, Droppable {
  /** Runs on the filling thread. */
  static final Executor IN_PLACE = task -> task.run();

  /** Marks a cell with no executor: its waiters use that of the linked cell which gets filled. */
  static final Executor INHERITED = Runnable::run;

  private static final Function<Waiter, Delivery> NEW = Delivery::new;

  @SuppressWarnings("UnnecessaryLambda") // A step of FullHeap is a constant.
  private static final Function<Delivery, Trampoline> TRAMPOLINE = _ -> Trampoline.current();

  private static final BiConsumer<Delivery, Trampoline> POSTPONE = Delivery::postpone;

  /** Past so many executors, two callbacks of one may be handed over apart, and still in order. */
  private static final int MOST_SEARCHED = 64;

  private Executor executor = IN_PLACE;
  private Object outcome = this;

  /** The next of one dispatch, which is for another executor. */
  private @Nullable Delivery following;

  /** Null once the task has started. */
  private @Nullable Waiter oldest;

  /** Set while {@code execute} is being called. Only that thread can find itself here. */
  private @Nullable Thread submitter;

  private Delivery(Waiter oldest) {
    this.oldest = oldest;
  }

  /** With no memory for one, the callback runs here, as it does when its executor refuses. */
  private static @Nullable Delivery makeOrRun(Executor executor, Object outcome, Waiter waiter) {
    Delivery made = FullHeap.make(NEW, waiter);
    if (made != null) {
      made.executor = executor;
      made.outcome = outcome;
      return made;
    }
    try {
      waiter.fire(outcome);
    } catch (Throwable failure) {
      Trampoline.reportUncaught(failure);
    }
    return null;
  }

  /** Releases every waiter of a ring, and then hands the callbacks to their executors. */
  @SuppressWarnings("ReferenceEquality")
  static void dispatch(Waiter ring, Object outcome, Executor inherited) {
    Delivery first = null;
    Delivery last = null;
    for (Waiter waiter = null, next = ring; waiter != next; ) {
      waiter = next;
      next = waiter.unlink();
      if (!waiter.release(outcome)) {
        continue;
      }
      // Linked cells share a ring, but each keeps its own executor.
      Executor executor = executorOr(waiter.executor(), inherited);
      Delivery same = first;
      for (int seen = 1; same != null && same.executor != executor; seen++) {
        same = seen < MOST_SEARCHED ? same.following : same == last ? null : last;
      }
      if (same != null) {
        same.add(waiter);
      } else if ((same = makeOrRun(executor, outcome, waiter)) != null) {
        if (last == null) {
          first = same;
        } else {
          last.following = same;
        }
        last = same;
      }
    }
    for (Delivery each = first, next; each != null; each = next) {
      next = each.following;
      each.following = null;
      each.handOver();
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
    Trampoline trampoline = FullHeap.make(TRAMPOLINE, this);
    if (trampoline == null || !trampoline.tryEnter()) {
      if (trampoline == null || !FullHeap.attempt(POSTPONE, this, trampoline)) {
        submit();
      }
      return;
    }
    try {
      submit();
    } finally {
      trampoline.leave();
    }
  }

  private void postpone(Trampoline trampoline) {
    trampoline.postpone(this::submit);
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
