package duppy.api.internal.runtime;

import java.util.concurrent.RejectedExecutionException;

/** How far a scheduler has come. Any thread reads it, and {@link Lifecycle} alone changes it. */
public final class RunState {
  // NEW -> RUNNING                       start
  // NEW | RUNNING -> CRASHED             a failure of the event loop; ready jobs still run
  // NEW | RUNNING | CRASHED -> STOPPING  stop, or the event thread after a crash
  // STOPPING -> TERMINATED               the event thread, as its last act
  static final int NEW = 0;
  static final int RUNNING = 1;
  static final int CRASHED = 2;
  static final int STOPPING = 3;
  static final int TERMINATED = 4;

  volatile int phase;
  volatile boolean started;

  public boolean wasStarted() {
    return started;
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

  static RejectedExecutionException stopped() {
    return new RejectedExecutionException("The scheduler has stopped and takes no more work.");
  }
}
