package duppy.api.sync;

import duppy.api.Band;
import duppy.api.Scheduler;
import duppy.api.internal.engine.Engine;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Lets work in at one priority when there is room for it, and refuses what would wait too long.
 *
 * {@snippet :
 * try (var _ = reports.enter(tenant)) {
 *   report();
 * }
 * }
 *
 * <p>The next caller goes in when a place is free and nothing of that rank or a more urgent one is
 * ready. The limits are those of the priority's {@link Band}: {@code maxWait} bounds the wait, and
 * {@code maxPending} counts those who wait and those inside. Gates of one priority share a line.
 *
 * <p>A <em>flow</em> is any key that would do for a map, such as a tenant's name; null is the flow
 * of all callers that give none. The flow that has lately used least of the places, and of permits
 * that others wait for, goes next, and a full band refuses from its largest flow. Ranked threads of
 * a flow whose work computes for long run one rank lower if nothing else has that rank, so that the
 * other flows preempt them.
 *
 * <p>Any thread may enter, and waits as {@linkplain duppy.api.sync this package} says. Until it
 * leaves, {@link Scheduler#currentPriority}, permits, mutexes and channels see the gate's priority.
 * Inside a ticket, entering changes the priority, and neither waits nor refuses.
 */
public interface Gate {
  /**
   * {@return a gate}
   *
   * @param <P> the application's priority type
   * @param scheduler the scheduler whose room it gives out
   * @param priority the priority of those inside
   */
  static <P> Gate of(Scheduler<P> scheduler, P priority) {
    return Engine.gatesOf(scheduler).newGate(priority);
  }

  /**
   * {@return a ticket, once it is the caller's turn}
   *
   * @throws Refused if the band is full, its {@code maxWait} is over, or the scheduler drains
   */
  Ticket enter();

  /**
   * {@return a ticket, once it is the caller's turn}
   *
   * @param flow whose work this is
   * @throws Refused if the band is full, its {@code maxWait} is over, or the scheduler drains
   */
  Ticket enter(@Nullable Object flow);

  /**
   * {@return a ticket, once it is the caller's turn}
   *
   * @param flow whose work this is
   * @param patience the longest to wait, if that is shorter than the band's {@code maxWait}
   * @throws Refused if the band is full, the wait is over, or the scheduler drains
   */
  Ticket enter(@Nullable Object flow, Duration patience);

  /**
   * {@return a ticket, however long that takes} It is for jobs, which have no client to leave.
   *
   * @param flow whose work this is
   * @throws Refused if the scheduler drains or has stopped
   */
  Ticket enterWhenFree(@Nullable Object flow);

  /** {@return the longest that {@link #enter} waits, if its band has a {@code maxWait}} */
  Optional<Duration> maxWait();

  /**
   * One piece of work that was let in. It counts until it is closed, and a drain waits for that.
   */
  interface Ticket extends AutoCloseable {
    /**
     * Gives the calling thread its earlier priority, and leaves the work counted. It does nothing
     * if the caller is not attached.
     */
    void detach();

    /**
     * Gives the calling thread the gate's priority, with no wait in the line and no second count.
     * Several threads may be attached at once. It does nothing if the caller is attached already,
     * or the ticket is closed.
     */
    void attach();

    /**
     * Closes the ticket of work that will not begin, since its client left while it waited. The
     * next in line have waited about as long, so the gate first gives four turns to the newest.
     */
    void abandon();

    /**
     * Ends the count, and gives each attached thread its earlier priority. Any thread may call it,
     * even after a cancel, and later calls do nothing. It happens-before the entry that it allows.
     */
    @Override
    void close();
  }

  /** Says that work was not let in, and so that none of it has run. It has no stack trace. */
  final class Refused extends RejectedExecutionException {
    private static final long serialVersionUID = 1;

    /** Why a gate refuses. */
    public enum Reason {
      /** The band, or the whole scheduler, has reached its {@code maxPending}. */
      FULL,
      /** The band's {@code maxWait} or the caller's patience is over. */
      WAITED_TOO_LONG,
      /** The scheduler drains, or has stopped. */
      DRAINING
    }

    /** Why. */
    private final Reason reason;

    /**
     * Makes one.
     *
     * @param reason why
     * @param message the same for a person, with the limit
     */
    public Refused(Reason reason, String message) {
      super(message);
      this.reason = Objects.requireNonNull(reason, "reason");
    }

    /** {@return why} */
    public Reason reason() {
      return reason;
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It changes nothing.
    public Throwable fillInStackTrace() {
      return this;
    }
  }
}
