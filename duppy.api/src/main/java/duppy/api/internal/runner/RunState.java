package duppy.api.internal.runner;

import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;

/** How far a scheduler has come. Any thread reads it, and the lifecycle alone changes it. */
public final class RunState {
  // NEW -> RUNNING                       start
  // NEW | RUNNING -> DRAINING            drain
  // any before -> CLOSING                close, or a failure of the event loop; ready tasks still
  // run
  // any before -> STOPPING               stop, or the event thread once those have run
  // STOPPING -> TERMINATED               the event thread, as its last act
  public static final int NEW = 0;
  public static final int RUNNING = 1;
  public static final int DRAINING = 2;
  public static final int CLOSING = 3;
  public static final int STOPPING = 4;
  public static final int TERMINATED = 5;

  public volatile int phase;
  public volatile boolean started;
  public volatile boolean drainBegan;

  /** Set once, by the layer that knows. A drain waits for a ticket, and so takes its work. */
  public volatile BooleanSupplier callerHasTicket = () -> false;

  public boolean wasStarted() {
    return started;
  }

  /** Returns whether it is draining or closed. */
  public boolean isEnding() {
    return phase >= DRAINING;
  }

  /** Returns whether new work and new waits are refused. */
  public boolean isClosed() {
    return phase >= CLOSING;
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
    return drainBegan && Runner.current(this) == null && !callerHasTicket.getAsBoolean();
  }

  public boolean refusesCaller() {
    return isEnding() && (isClosed() || drainRefusesCaller());
  }

  /** Throws unless the calling thread may add new work. */
  public void requireTakesNewWork() {
    if (refusesCaller()) {
      throw refusal();
    }
  }

  public RejectedExecutionException refusal() {
    return isClosed()
        ? stopped()
        : new RejectedExecutionException(
            "The scheduler is draining and takes no new work from outside.");
  }

  public static RejectedExecutionException stopped() {
    return new RejectedExecutionException("The scheduler has stopped and takes no more work.");
  }
}
