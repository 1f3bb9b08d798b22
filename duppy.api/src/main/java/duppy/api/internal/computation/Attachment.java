package duppy.api.internal.computation;

import duppy.api.internal.admission.Admission;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Payer;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One thread's time with a gate's ticket. While it is inside, its priority covers the thread's own,
 * so any thread can end it without writing to that. The ticket is counted in place of the thread.
 *
 * <p>{@link #begin}, {@link #goInside} and {@link #end} are called under the lock of the gates.
 */
public final class Attachment {
  /** What this layer knows of a ticket. */
  public interface Ticket extends Payer {
    @Nullable Object flow();

    /** Returns the level for a ranked thread's stretch. That is lower while its flow gives way. */
    PriorityLevel levelToRunAt(PriorityLevel level);

    /** Ends an attachment whose thread has ended. */
    void endAttachment(Attachment attachment);
  }

  /** A permit that was taken under a ticket. */
  private record Hold(Object permits, long sinceNanos, @Nullable Hold earlier) {}

  private static final AtomicReferenceFieldUpdater<Attachment, @Nullable Ticket> TICKET =
      AtomicReferenceFieldUpdater.newUpdater(Attachment.class, Ticket.class, "ticket");
  private static final AtomicIntegerFieldUpdater<Attachment> IS_INSIDE =
      AtomicIntegerFieldUpdater.newUpdater(Attachment.class, "isInside");

  /** Older holds are forgotten, since other threads may have released them. */
  private static final int MOST_HOLDS = 8;

  /** Null for a thread that cannot park. */
  public final @Nullable Parkable parkable;

  // Written by its thread.
  @Nullable Attachment outer;
  Object priority;
  PriorityLevel level;
  private @Nullable Hold holds;
  private int holdCount;

  // Written with no fence, since the lock and the ready queue publish them. Null once it has ended.
  private volatile @Nullable Ticket ticket;

  private volatile int isInside;

  public Attachment(
      @Nullable Parkable parkable, Ticket ticket, Object priority, PriorityLevel level) {
    this.parkable = parkable;
    TICKET.lazySet(this, ticket);
    this.priority = priority;
    this.level = level;
  }

  /** Called by its thread. */
  public void begin() {
    if (parkable != null) {
      outer = withoutEnded(parkable.attachment);
      if (outer == null) {
        Admission.changeBand(ownBand(parkable), -1);
      }
      parkable.setAttachment(this);
    }
  }

  public void goInside() {
    IS_INSIDE.lazySet(this, 1);
  }

  /** Ends one that has not begun. */
  public void discard() {
    ticket = null;
  }

  /** A second call does nothing. */
  public void end() {
    if (ticket != null) {
      // Read first: once this has ended, the thread may change its own priority.
      BandAccount band = parkable == null ? null : ownBand(parkable);
      IS_INSIDE.lazySet(this, 0);
      TICKET.lazySet(this, null);
      if (parkable != null && firstOpen(parkable.attachment) == null) {
        Admission.changeBand(band, 1);
      }
    }
  }

  private static @Nullable BandAccount ownBand(Parkable parkable) {
    return parkable.ownLevel().band;
  }

  /** Returns null once it has ended. */
  public @Nullable Ticket ticket() {
    return ticket;
  }

  /** Returns the next one outwards that has not ended. */
  public @Nullable Attachment outer() {
    return firstOpen(outer);
  }

  static void endAll(@Nullable Attachment innermost) {
    for (Attachment each = innermost; each != null; each = each.outer) {
      Ticket open = each.ticket;
      if (open != null) {
        open.endAttachment(each);
      }
    }
  }

  static @Nullable Attachment firstOpen(@Nullable Attachment each) {
    while (each != null && each.ticket == null) {
      each = each.outer;
    }
    return each;
  }

  static @Nullable Attachment firstInside(@Nullable Attachment each) {
    while (each != null && each.isInside == 0) {
      each = each.outer;
    }
    return each;
  }

  /** Called by its thread: unlinks those that have ended. */
  static @Nullable Attachment withoutEnded(@Nullable Attachment innermost) {
    Attachment first = firstOpen(innermost);
    for (Attachment each = first; each != null; each = each.outer) {
      each.outer = firstOpen(each.outer);
    }
    return first;
  }

  /** Called by its thread, which has taken one of {@code permits}. */
  public void noteHold(Object permits, long nowNanos) {
    holdCount = holdCount % MOST_HOLDS + 1;
    holds = new Hold(permits, nowNanos, holdCount == 1 ? null : holds);
  }

  /** Called by its thread. Returns when it took the permit that it releases, or -1. */
  public long endHold(Object permits) {
    for (Hold hold = holds; hold != null; hold = hold.earlier) {
      if (hold.permits.equals(permits)) {
        holds = without(holds, hold);
        holdCount--;
        return hold.sinceNanos;
      }
    }
    return -1;
  }

  @SuppressWarnings("ReferenceEquality")
  private static @Nullable Hold without(@Nullable Hold first, Hold ended) {
    return first == null || first == ended
        ? ended.earlier
        : new Hold(first.permits, first.sinceNanos, without(first.earlier, ended));
  }
}
