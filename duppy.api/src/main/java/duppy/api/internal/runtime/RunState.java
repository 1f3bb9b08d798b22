package duppy.api.internal.runtime;

import java.util.concurrent.RejectedExecutionException;

/** How far a scheduler has come. Any thread reads it, and {@link Lifecycle} alone changes it. */
public final class RunState {
  // NEW -> RUNNING                       start
  // NEW | RUNNING -> DRAINING            drain
  // any before -> CRASHED                a failure of the event loop; ready jobs still run
  // any before -> STOPPING               stop, or the event thread after a crash
  // STOPPING -> TERMINATED               the event thread, as its last act
  static final int NEW = 0;
  static final int RUNNING = 1;
  static final int DRAINING = 2;
  static final int CRASHED = 3;
  static final int STOPPING = 4;
  static final int TERMINATED = 5;

  volatile int phase;
  volatile boolean started;
  volatile boolean drainBegan;

  public boolean wasStarted() {
    return started;
  }

  /** Returns whether a drain has begun, even if it is over. */
  public boolean hasDrainBegun() {
    return drainBegan;
  }

  /** Returns whether it is draining or closed. */
  boolean isEnding() {
    return phase >= DRAINING;
  }

  /** Returns whether new work and new waits are refused. */
  public boolean isClosed() {
    return phase >= CRASHED;
  }

  /** Returns whether ready jobs are dropped too. */
  public boolean isStopping() {
    return phase >= STOPPING;
  }

  public boolean isTerminated() {
    return phase == TERMINATED;
  }

  public void requireOpen() {
    if (isClosed()) {
      throw stopped();
    }
  }

  /** Returns whether a drain refuses the new work of the calling thread. */
  public boolean drainRefusesCaller() {
    return drainBegan && Runner.current(this) == null;
  }

  /** Throws unless the calling thread may add new work. */
  public void requireTakesNewWork() {
    if (isEnding() && (isClosed() || drainRefusesCaller())) {
      throw refusal();
    }
  }

  public RejectedExecutionException refusal() {
    return isClosed()
        ? stopped()
        : new RejectedExecutionException(
            "The scheduler is draining and takes no new work from outside.");
  }

  static RejectedExecutionException stopped() {
    return new RejectedExecutionException("The scheduler has stopped and takes no more work.");
  }
}
