package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.cancel.Cancellable;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Payer;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * What can park and so give up its worker: a computation or a ranked thread. It owns the state that
 * both have: the priority, the wait, the regions, the inherited rank and the sections.
 */
public abstract class Parkable implements Cancellable {
  /** The scheduler of virtual threads that may be ranked. */
  public interface Family {
    @Nullable Parkable memberFor(Thread thread);
  }

  private static final AtomicReferenceFieldUpdater<Parkable, @Nullable Attachment> ATTACHMENT =
      AtomicReferenceFieldUpdater.newUpdater(Parkable.class, Attachment.class, "attachment");

  private volatile @Nullable Wait wait;
  private volatile @Nullable Regions regions;
  private volatile byte inheritedRank = PriorityLevel.RANKS;

  /** The innermost. Written by the body, with no fence. */
  volatile @Nullable Attachment attachment;

  // Written by the body, and published by its park. An attachment may cover them.
  private Object priority;
  private PriorityLevel level;

  /** Whether the body is inside {@code blocking}. */
  protected boolean blocking;

  /** Whether the body has left the pool's hooks, and so stays outside them after a park. */
  protected boolean unlocked;

  protected Parkable(Object priority, PriorityLevel level) {
    this.priority = priority;
    this.level = level;
  }

  /** Returns what is calling, of any scheduler. */
  public static @Nullable Parkable ofCaller() {
    Thread caller = Thread.currentThread();
    return VirtualThreads.schedulerOf(caller) instanceof Family family
        ? family.memberFor(caller)
        : ComputationJob.current();
  }

  /** Returns the tasks of its scheduler. */
  public abstract Tasks tasks();

  protected abstract Wait newWait(Waits waits, PriorityLevel nextLevel);

  /**
   * Called by the body. Without a wait, it is ready again at once. Without a priority it keeps its
   * own, which another thread may be changing through a ticket.
   */
  protected abstract void park(
      @Nullable Wait awaited, @Nullable Object nextPriority, @Nullable PriorityLevel nextLevel);

  /** Called by the body: it is ready again at once, or goes on if it is pinned. */
  protected abstract void goThroughQueue();

  /** Returns the level at which it would be queued now. */
  protected abstract PriorityLevel queuedLevel();

  /** Returns whether it may no longer wait. Any thread may ask. */
  protected abstract boolean mustUnwind();

  protected abstract Cancelled cancellation();

  /** Moves it to its inherited rank, if it is in the ready queue. */
  protected abstract void requeue();

  /** A computation's thread also runs {@code onError}, when its body has ended. */
  public boolean isFinished() {
    return false;
  }

  public boolean isRankedThread() {
    return false;
  }

  public final boolean isBlocking() {
    return blocking;
  }

  public final Object priority() {
    Attachment inside = Attachment.firstInside(attachment);
    return inside != null ? inside.priority : priority;
  }

  /** Returns the level of its priority, without what it has inherited. */
  public final PriorityLevel level() {
    Attachment inside = Attachment.firstInside(attachment);
    return inside != null ? inside.level : level;
  }

  /** Returns its {@link #level}, or the lower one at which its ticket gives way. */
  public final PriorityLevel levelToRunAt() {
    Attachment inside = Attachment.firstInside(attachment);
    Attachment.Ticket ticket = inside == null ? null : inside.ticket();
    return inside == null || ticket == null ? level() : ticket.levelToRunAt(inside.level);
  }

  /** Returns the level that it has outside its tickets. */
  final PriorityLevel ownLevel() {
    return level;
  }

  /** Counts it at its new level, unless a ticket is counted for it. Null changes nothing. */
  @SuppressWarnings("ReferenceEquality")
  protected final void setPriority(
      @Nullable Object nextPriority, @Nullable PriorityLevel nextLevel) {
    if (nextPriority == null || nextLevel == null) {
      return;
    }
    Attachment open = Attachment.firstOpen(attachment);
    if (open != null) {
      open.priority = nextPriority;
      open.level = nextLevel;
    } else if (priority != nextPriority || level != nextLevel) {
      // G1 fences each store into an object that has grown old, and most would change nothing.
      Admission.move(level, nextLevel);
      priority = nextPriority;
      level = nextLevel;
    }
  }

  final void setAttachment(@Nullable Attachment innermost) {
    ATTACHMENT.lazySet(this, innermost);
  }

  /** Returns the ticket that is charged for its time. */
  protected final @Nullable Payer payer() {
    Attachment inside = Attachment.firstInside(attachment);
    return inside == null ? null : inside.ticket();
  }

  /** Called by whoever is about to run it. */
  protected final void chargeTicket(Runner runner) {
    if (attachment != null) {
      runner.charges.beginWith(payer());
    }
  }

  /** Called once the body has ended, and before it is counted out. Its tickets stay open. */
  protected final void leaveTickets() {
    Attachment.endAll(attachment);
  }

  /** Returns the rank that it has from the waiters of its mutexes, or 64. */
  public final int inheritedRank() {
    return inheritedRank;
  }

  /** Sets that rank. Any thread may, one at a time. */
  public final void inherit(int rank) {
    inheritedRank = (byte) rank;
    requeue();
    Wait awaited = wait;
    if (awaited != null) {
      awaited.lendRank(rank);
    }
  }

  /** Queues its job, whose level was raised to the rank that it had {@code inherited}. */
  protected final void enqueue(Job job, int inherited, long dueNanos) {
    tasks().dispatcher().enqueue(job, dueNanos);
    // Look after queueing. Pairs with inherit, which sets the rank and then looks in the queue.
    if (inheritedRank != inherited) {
      requeue();
    }
  }

  /** Ends its wait, for a stop. */
  public void abort() {
    Wait awaited = wait;
    if (awaited != null) {
      awaited.abort();
    }
  }

  /** Called by the body, which is about to enter a region. */
  final Regions openRegions() {
    Regions known = regions;
    if (known == null) {
      regions = known = new Regions(this, isCancelledByInterrupt());
    }
    return known;
  }

  /** Called once the body has ended. The regions know its thread. */
  protected final void forgetRegions() {
    if (regions != null) {
      regions = null;
    }
  }

  @Override
  public final @Nullable Regions regions() {
    return regions;
  }

  @Override
  public final @Nullable Wait currentWait() {
    return wait;
  }

  @Override
  public final void setCurrentWait(@Nullable Wait awaited) {
    wait = awaited;
  }
}
