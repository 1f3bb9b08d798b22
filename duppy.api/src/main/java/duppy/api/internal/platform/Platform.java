package duppy.api.internal.platform;

import duppy.api.internal.library.PollerProvider;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * All that the engine asks of the machine: time, threads, sleep and channel readiness. The testkit
 * replaces it to run the same engine in virtual time, one thread at a time.
 */
public interface Platform {
  /** What an engine thread is for. */
  enum Role {
    WORKER,
    AUXILIARY,
    EVENTS,
    REPORTER,
    SPARE,
    UNWINDER,
    /** Runs a body given to {@code Scheduler.thread}. */
    USER
  }

  /** Why a thread sleeps. */
  enum Pause {
    /** An engine thread has nothing to do. */
    IDLE,
    /** A caller waits, in {@code blocking}, {@code join}, {@code run} or {@code stop}. */
    BLOCKED,
    /** A drain waits for the other threads to get on. None unparks it, so it returns soon. */
    WATCHING
  }

  /** Returns the time since this platform was made. */
  long nowNanos();

  /** Returns whether time passes by itself, so that spinning and waking early make sense. */
  boolean isRealTime();

  void start(Thread thread, Role role);

  /** Called first by each thread that was given to {@link #start}. */
  default void threadBegan() {}

  /** Called last by each thread that was given to {@link #start}. */
  default void threadEnded() {}

  /** Called by a worker or an auxiliary thread before it looks for a job, holding no lock. */
  default void betweenJobs() {}

  /** Sleeps until the deadline or an {@link #unpark}, even an earlier one. It may return sooner. */
  void park(long deadlineNanos, Pause why);

  void unpark(Thread thread);

  Optional<PollerProvider> pollers();

  /**
   * Blocks until {@code done} or the deadline. Whoever makes it true must unpark the caller. An
   * interrupt stays set, and ends the wait only if {@code done} looks for it.
   */
  default void blockUntil(long deadlineNanos, BooleanSupplier done) {
    boolean interrupted = false;
    try {
      while (!done.getAsBoolean() && nowNanos() < deadlineNanos) {
        if (interrupted) {
          Thread.interrupted();
        } else if (Thread.currentThread().isInterrupted()) {
          // It may have come after the look, so look again before the flag is cleared.
          interrupted = true;
          continue;
        }
        park(deadlineNanos, Pause.BLOCKED);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
