package duppy.api.internal.cancel;

import duppy.api.Cancelled;
import duppy.api.internal.platform.SpinLock;
import java.util.LinkedList;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The regions that one computation or thread is in, and the interrupt that a timeout gave it. */
public final class Regions {
  private static final AtomicReferenceFieldUpdater<Regions, @Nullable Cause> STRONGEST =
      AtomicReferenceFieldUpdater.newUpdater(Regions.class, Cause.class, "strongest");

  /** An {@code ArrayDeque} that fails to grow loses what it holds. */
  @SuppressWarnings({"JdkObsolete", "UnnecessaryLambda"})
  static final Function<Cancellable, Queue<Cancellable>> NEW_QUEUE = _ -> new LinkedList<>();

  static final BiConsumer<Queue<Cancellable>, Cancellable> ADD = Queue::add;

  final Cancellable owner;

  /** Written by the owner alone. */
  volatile @Nullable Region innermost;

  private final Thread thread = Thread.currentThread();

  /** Orders an interrupt before the {@link #clearInterrupt} that follows the end of its region. */
  private final SpinLock lock = new SpinLock();

  private volatile boolean interruptible;

  /** Whether the thread's interrupt is a timeout's, and so no cancel of the thread as a whole. */
  private volatile boolean interrupted;

  /** The strongest that any of its regions has had, so that a walk can stop when it finds that. */
  private volatile Cause strongest = Cause.NONE;

  /** Called by the owner. A timeout interrupts it only while it is {@code interruptible}. */
  public Regions(Cancellable owner, boolean interruptible) {
    this.owner = owner;
    this.interruptible = interruptible;
  }

  public boolean isEmpty() {
    return innermost == null;
  }

  public Cause cause() {
    return causeIn(innermost);
  }

  private Cause causeIn(@Nullable Region inner) {
    // Read the owner's flag first. Pairs with deliver, which sets this one and then interrupts.
    Cause own = owner.ownCause();
    own = interrupted && owner.isCancelledByInterrupt() ? Cause.NONE : own;
    Cause most = own.max(strongest);
    Cause cause = Cause.NONE;
    for (Region region = inner;
        region != null && cause.compareTo(most) < 0;
        region = region.outer) {
      if (region.isShield()) {
        return cause;
      }
      cause = cause.max(region.cause());
    }
    return cause.max(own);
  }

  /** Called before a region's cause is raised. */
  void noteCause(Cause given) {
    for (Cause seen = strongest; seen.compareTo(given) < 0; seen = strongest) {
      STRONGEST.compareAndSet(this, seen, given);
    }
  }

  public boolean isShielded() {
    Region region = innermost;
    while (region != null && !region.isShield()) {
      region = region.outer;
    }
    return region != null;
  }

  public boolean isInScope() {
    Region region = innermost;
    while (region != null && !region.isScope()) {
      region = region.outer;
    }
    return region != null;
  }

  /**
   * Passes a cancel on to the forks, and interrupts an owner that is {@code outsideWaits}. Returns
   * {@code reached} with the forks that have yet to hear. The regions from {@code end} outwards are
   * left alone.
   */
  @Nullable Queue<Cancellable> deliver(
      @Nullable Region end, boolean outsideWaits, @Nullable Queue<Cancellable> reached) {
    Region inner;
    lock.lock();
    try {
      inner = innermost;
      raiseScopes(inner, end);
      // An earlier interrupt may have been used up, so the thread's own flag decides.
      if (outsideWaits
          && interruptible
          && causeIn(inner) == Cause.TIMEOUT
          && !thread.isInterrupted()) {
        interrupted = true;
        thread.interrupt();
      }
    } finally {
      lock.unlock();
    }
    for (Region region = inner; region != null && !region.equals(end); region = region.outer) {
      reached = region.cancelForks(reached);
    }
    return reached;
  }

  /** One cause holds for all the regions up to the one that has it, so each is visited twice. */
  private void raiseScopes(@Nullable Region inner, @Nullable Region end) {
    Cause cause = null;
    for (Region region = inner; region != null && !region.equals(end); region = region.outer) {
      cause = cause != null ? cause : causeIn(region);
      boolean isLast = region.isShield() || (cause != Cause.NONE && region.cause() == cause);
      if (region.isScope()) {
        region.raise(cause);
      }
      cause = isLast ? null : cause;
    }
  }

  /** For the owner. Returns the former setting. */
  public boolean setInterruptible(boolean allowed) {
    boolean before = interruptible;
    interruptible = allowed;
    return before;
  }

  /** For the owner: takes back the interrupt of a timeout, and returns whether there was one. */
  public boolean clearInterrupt() {
    lock.lock();
    boolean was = interrupted;
    if (was) {
      Thread.interrupted();
      interrupted = false;
    }
    lock.unlock();
    return was;
  }

  /** Returns what a wait throws for the cause of a region. */
  public static Cancelled cancellation(Cause cause) {
    return new Cancelled(cause == Cause.TIMEOUT ? "The time ran out." : "The scope was cancelled.");
  }
}
