package duppy.api.internal.thread;

import duppy.api.internal.engine.Core;
import duppy.api.internal.worker.Worker;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts a scheduler's threads and keeps their seats, so that a stop can wait for them all. */
public final class Crew {
  private static final AtomicInteger SCHEDULERS = new AtomicInteger();
  private static final int STARTS_BETWEEN_SWEEPS = 256;

  private final Core core;
  private final String prefix = "duppy-" + SCHEDULERS.incrementAndGet() + "-";
  private final Set<Seat> seats = ConcurrentHashMap.newKeySet();
  private final AtomicInteger made = new AtomicInteger();
  private boolean disbanded;

  public Crew(Core core) {
    this.core = core;
  }

  public EngineThread create(Host.Role role, @Nullable Worker worker, Consumer<Seat> body) {
    int number = worker != null ? worker.index : made.incrementAndGet();
    return new EngineThread(core, name(role) + "-" + number, role, worker, body);
  }

  public String name(Host.Role role) {
    return prefix + role.name().toLowerCase(Locale.ROOT);
  }

  public EngineThread start(Host.Role role, Consumer<Seat> body) {
    EngineThread thread = create(role, null, body);
    start(thread);
    return thread;
  }

  /**
   * Starts a thread that was made by {@link #create}.
   *
   * @throws RejectedExecutionException once the stop is complete
   * @throws OutOfMemoryError if the system has no thread to give
   */
  public void start(EngineThread thread) {
    synchronized (this) {
      if (disbanded) {
        throw core.admission.stopped();
      }
      seats.add(thread.seat);
    }
    try {
      core.host.start(thread, thread.role);
    } catch (Throwable failure) {
      remove(thread.seat);
      throw failure;
    }
    // Before start there is no event thread to do this.
    if (made.get() % STARTS_BETWEEN_SWEEPS == 0) {
      forgetEnded();
    }
  }

  /** Adds the seat of an outside thread, for as long as it runs a body. */
  public void add(Seat seat) {
    seats.add(seat);
  }

  public void remove(Seat seat) {
    seats.remove(seat);
    core.lifecycle.partyLeft();
  }

  public Collection<Seat> seats() {
    return seats;
  }

  public void forgetEnded() {
    seats.removeIf(seat -> isFinished(seat) && !seat.thread().isAlive());
  }

  /** If only the event thread is still at work, refuses new threads and joins the others. */
  public boolean disband(boolean hasExitingBody) {
    synchronized (this) {
      if (!seats.stream().allMatch(seat -> isFinished(seat) || isExcused(seat, hasExitingBody))) {
        return false;
      }
      disbanded = true;
    }
    seats.stream().filter(Crew::isFinished).map(Seat::thread).forEach(Blocking::join);
    seats.clear();
    return true;
  }

  /** A spare carrier may be carrying the exiting body. */
  private static boolean isExcused(Seat seat, boolean hasExitingBody) {
    return seat.role == Host.Role.EVENTS
        || seat.exiting
        || (hasExitingBody && seat.role == Host.Role.SPARE && seat.running() == null);
  }

  private static boolean isFinished(Seat seat) {
    return seat.thread() instanceof EngineThread own && own.finished;
  }
}
