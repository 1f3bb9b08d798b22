package duppy.api.internal.wait;

import duppy.api.Event;
import duppy.api.internal.poll.Watcher;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Partition;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.worker.Dispatcher;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One wait of a job or of a thread, with exactly one outcome.
 *
 * <p>The owner registers what it waits for, arms the wait once it can be run again, and closes it
 * afterwards. Any thread may end it at any time. Of arming and ending, the later releases the
 * owner.
 */
public final class Wait extends Timer {
  /** A job that has more to do than to be queued when its wait ends. */
  public interface Owner {
    void makeReady(long dueNanos);
  }

  /** A place in a queue that is ordered by rank. */
  public interface RankedPlace {
    /** Called when the owner's inherited rank may have changed. */
    void rankChanged();
  }

  /** Work that the owner does not leave behind. Once that has begun, it ends the wait itself. */
  public interface Outlasted {
    /** Returns whether the work will never begin. Otherwise it may {@code interrupt} that. */
    boolean abandon(boolean interrupt);

    /** Passes on a rank that the owner has inherited. */
    default void lendRank(int rank) {}
  }

  private static final AtomicIntegerFieldUpdater<Wait> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Wait.class, "state");
  private static final Event[] NO_EVENTS = {};
  private static final long FIRST_POLL_PAUSE_NANOS = 20 * Nanos.MICRO;
  private static final long LONGEST_POLL_PAUSE_NANOS = 20 * Nanos.MILLI;

  // ARMED is set once, by the owner. One of the others is set once, by whoever ends the wait.
  private static final int ARMED = 1;
  private static final int OCCURRED = 2;
  private static final int TIMED_OUT = 4;
  private static final int RESUMED = 8;
  private static final int ABORTED = 16;
  private static final int CLOSED = 32;

  private final Waits waits;
  private final @Nullable Thread thread;
  private final byte urgency;
  private final byte pollUrgency;

  /** Whether the owner is a thread that waits in {@link #block}, and so needs no timer. */
  private final boolean blocks;

  private @Nullable Job job;
  private volatile int state;
  private Event[] events = NO_EVENTS;
  private @Nullable Watch watches;

  /** The work that it outlasts, or else what a dump says that it waits for. */
  private @Nullable Object awaited;

  private long beganNanos;
  private long deadlineNanos = Nanos.NEVER;

  /** Without a {@code level} at which the owner goes on, it is a thread that blocks. */
  Wait(Waits waits, @Nullable Job job, @Nullable PriorityLevel level, @Nullable Thread thread) {
    blocks = level == null;
    urgency = (byte) (level == null ? 0 : level.urgency);
    pollUrgency = (byte) (level == null ? Watcher.EVERY_POLL : pollUrgencyOf(level));
    this.waits = waits;
    this.job = job;
    this.thread = thread;
  }

  /**
   * A Threaded job may be passed over for long. A band must see each of its Direct jobs in the
   * queue, to know how long they wait.
   */
  private static int pollUrgencyOf(PriorityLevel level) {
    return switch (level.execution) {
      case IMMEDIATE -> Watcher.IMMEDIATE;
      case DIRECT -> level.band == null ? level.urgency : Watcher.EVERY_POLL;
      case THREADED -> Watcher.EVERY_POLL;
    };
  }

  int pollUrgency() {
    return pollUrgency;
  }

  /**
   * Begins again a wait that its one event ended, and that was not closed. Whoever meant to end the
   * earlier wait may end this one instead.
   */
  public void renew(Job owner, Partition partition) {
    job = owner;
    state = 0;
    Objects.requireNonNull(watches).register(waits.workers(), partition);
  }

  /** Lets go of the owner of a wait that an event has ended. */
  public void forgetOwner() {
    job = null;
  }

  /** Registers events, preferring the pollers of {@code partition}. After a throw, close this. */
  public void on(Event[] given, @Nullable Partition partition) {
    if (given.length == 0) {
      throw new IllegalArgumentException("A wait needs an event. To yield, use reschedule.");
    }
    events = given;
    long deadline = Nanos.NEVER;
    boolean timed = false;
    for (Event event : given) {
      if (isTimed(Objects.requireNonNull(event, "event"))) {
        if (!timed) {
          timed = true;
          beganNanos = waits.platform().nowNanos();
        }
        deadline = Math.min(deadline, deadlineOf(event));
      } else {
        Watch watch = new Watch(this, event, watches);
        watches = watch;
        watch.register(waits.workers(), partition);
      }
    }
    if (timed) {
      until(deadline, beganNanos);
    }
  }

  /** Ends the wait at a deadline. A blocked thread keeps its own time, and needs no worker. */
  public void until(long deadline, long nowNanos) {
    deadlineNanos = deadline;
    if (deadline <= nowNanos) {
      deadlineNanos = nowNanos;
      end(TIMED_OUT);
    } else if (!blocks && deadline != Nanos.NEVER) {
      waits.dispatcher().setTimer(this, deadline, nowNanos);
    }
  }

  public void outlast(Outlasted work) {
    awaited = work;
  }

  public void describeAs(Object description) {
    awaited = description;
  }

  /**
   * Gives a rank that the owner has inherited to its place in a queue, or to the task that it
   * outlasts.
   */
  public void lendRank(int rank) {
    if (awaited instanceof RankedPlace place) {
      place.rankChanged();
    } else if (rank < PriorityLevel.RANKS && awaited instanceof Outlasted work) {
      work.lendRank(rank);
    }
  }

  public void arm() {
    int before;
    do {
      before = state;
    } while (!STATE.compareAndSet(this, before, before | ARMED));
    if (before != 0) {
      release(before);
    }
  }

  /** Arms the wait and blocks until it ends. An interrupt makes it ask {@code givesUp}. */
  public void block(BooleanSupplier givesUp) {
    arm();
    // Before start, or on the only worker, nobody else polls at once for this thread.
    boolean hasChannel = Arrays.stream(events).anyMatch(Events.Ready.class::isInstance);
    long pause = hasChannel ? FIRST_POLL_PAUSE_NANOS : Nanos.NEVER;
    while (!hasEnded()) {
      for (Watch watch = watches; watch != null; watch = watch.next) {
        watch.tryPoll();
      }
      long now = waits.platform().nowNanos();
      if (now >= deadlineNanos) {
        end(TIMED_OUT);
      }
      long until = Math.min(deadlineNanos, Nanos.after(now, pause));
      waits.platform().blockUntil(until, () -> hasEnded() || givesUp.getAsBoolean());
      if (givesUp.getAsBoolean()) {
        abort();
      }
      if (pause < LONGEST_POLL_PAUSE_NANOS) {
        pause *= 2;
      }
    }
  }

  /** Returns whether this call ended the wait. */
  public boolean resume() {
    return end(RESUMED);
  }

  /** Ends the wait for a cancel or a stop. */
  public void abort() {
    abort(false);
  }

  /** Ends the wait, or else may {@code interrupt} the work that it outlasts. */
  public void abort(boolean interrupt) {
    if (!(awaited instanceof Outlasted work) || work.abandon(interrupt)) {
      end(ABORTED);
    }
  }

  @Override
  public int urgency() {
    return urgency;
  }

  /** Returns what a thread dump shows the owner waiting for. */
  public Object blocker() {
    return events.length > 0 ? events[0] : this;
  }

  @Override
  public void fire(long deadline) {
    end(TIMED_OUT);
  }

  void occur() {
    // Closing a poller tells its watchers, but by then their waits are due to be aborted.
    if (!waits.state().isClosed()) {
      end(OCCURRED);
    }
  }

  public boolean isBlocking() {
    return blocks;
  }

  public boolean hasEnded() {
    return state > ARMED;
  }

  /** Returns whether nothing but a time later than {@code timeNanos} can end it. */
  public boolean isTimerAfter(long timeNanos) {
    return watches == null && deadlineNanos > timeNanos;
  }

  public boolean wasEndedByEvent() {
    return (state & OCCURRED) != 0;
  }

  public boolean wasResumed() {
    return (state & RESUMED) != 0;
  }

  public boolean wasAborted() {
    return (state & ABORTED) != 0;
  }

  /** Returns every event that has occurred by now. Call it before closing. */
  public List<Event> occurred() {
    if (events.length == 1) {
      return List.of(events[0]);
    }
    Watch.pollIfNoneWasReady(watches);
    long now = deadlineNanos == Nanos.NEVER ? 0 : waits.platform().nowNanos();
    // The watches are linked last event first, so go backwards and fill the result from its end.
    Event[] found = new Event[events.length];
    int first = found.length;
    Watch watch = watches;
    for (int i = events.length - 1; i >= 0; i--) {
      boolean hasOccurred;
      if (watch == null || isTimed(events[i])) {
        hasOccurred = deadlineOf(events[i]) <= now;
      } else {
        hasOccurred = watch.hasOccurred();
        watch = watch.next;
      }
      if (hasOccurred) {
        found[--first] = events[i];
      }
    }
    return first == found.length - 1
        ? List.of(found[first])
        : List.of(Arrays.copyOfRange(found, first, found.length));
  }

  /** Deregisters everything. A wait that has not ended never will, and releases nobody. */
  public void close() {
    end(CLOSED);
    job = null;
    waits.dispatcher().cancelTimer(this);
    for (Watch watch = watches; watch != null; watch = watch.next) {
      watch.deregister();
    }
  }

  @Override
  public String toString() {
    if (events.length > 0) {
      return Arrays.toString(events);
    }
    if (awaited != null) {
      return awaited.toString();
    }
    return deadlineNanos == Nanos.NEVER
        ? "a resume or a signal"
        : "a resume, a signal or a timeout";
  }

  private boolean end(int outcome) {
    for (int seen = state; seen <= ARMED; seen = state) {
      if (STATE.compareAndSet(this, seen, seen | outcome)) {
        if (seen == ARMED) {
          release(outcome);
        }
        return true;
      }
    }
    return false;
  }

  private void release(int outcome) {
    Job owner = job;
    if (thread != null && blocks) {
      waits.platform().unpark(thread);
    } else if (thread != null) {
      LockSupport.unpark(thread);
    } else if (owner != null && outcome != CLOSED) {
      long dueNanos = outcome == TIMED_OUT ? deadlineNanos : Dispatcher.NOW;
      if (owner instanceof Owner own) {
        own.makeReady(dueNanos);
      } else {
        waits.dispatcher().enqueue(owner, dueNanos);
      }
    }
  }

  private static boolean isTimed(Event event) {
    return event instanceof Events.Delay || event instanceof Events.Deadline;
  }

  private long deadlineOf(Event timed) {
    return timed instanceof Events.Delay delay
        ? Nanos.after(beganNanos, Nanos.of(delay.duration()))
        : Nanos.of(((Events.Deadline) timed).time());
  }
}
