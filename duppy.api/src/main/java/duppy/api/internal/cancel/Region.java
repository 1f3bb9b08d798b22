package duppy.api.internal.cancel;

import duppy.api.internal.timer.Timer;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A stretch of one thread's code that can be cancelled. One that has a deadline is its timer. */
public abstract class Region extends Timer {
  private static final AtomicReferenceFieldUpdater<Region, @Nullable Cause> CAUSE =
      AtomicReferenceFieldUpdater.newUpdater(Region.class, Cause.class, "cause");

  protected final Regions regions;
  final @Nullable Region outer;

  /** It only grows. */
  private volatile Cause cause = Cause.NONE;

  protected Region(Regions regions) {
    this.regions = regions;
    outer = regions.innermost;
  }

  protected final void enter() {
    regions.innermost = this;
  }

  protected final void leave() {
    regions.innermost = outer;
  }

  protected final Cause cause() {
    return cause;
  }

  /** Returns whether that is news. */
  final boolean raise(Cause given) {
    regions.noteCause(given);
    for (Cause seen = cause; seen.compareTo(given) < 0; seen = cause) {
      if (CAUSE.compareAndSet(this, seen, given)) {
        return true;
      }
    }
    return false;
  }

  protected final void cancel(Cause given) {
    if (raise(given)) {
      regions.owner.deliverCancel(outer);
    }
  }

  /** Returns whether the code inside it is safe from the causes around it. */
  boolean isShield() {
    return false;
  }

  /** Returns whether it has forks, to which it passes on what it is subject to. */
  protected boolean isScope() {
    return false;
  }

  /** Gives its cause to its forks. Returns {@code reached} with those for which that is news. */
  protected @Nullable Queue<Cancellable> cancelForks(@Nullable Queue<Cancellable> reached) {
    return reached;
  }
}
