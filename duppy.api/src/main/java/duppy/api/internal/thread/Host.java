package duppy.api.internal.thread;

import duppy.api.spi.PollerProvider;
import java.util.Optional;

/**
 * All that the engine asks of the machine: time, threads, sleep and channel readiness. The testkit
 * replaces it to run the same engine in virtual time, one thread at a time.
 */
public interface Host {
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
    BLOCKED
  }

  /** Returns the time since this host was made. */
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
}
