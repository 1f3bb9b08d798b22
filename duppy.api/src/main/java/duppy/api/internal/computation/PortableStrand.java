package duppy.api.internal.computation;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An ordinary virtual thread, which takes turns with the thread that resumes it. Waking that thread
 * is dear, so a strand that parks may pass its turn straight to another.
 */
final class PortableStrand implements Strand {
  private final Thread thread;
  private boolean started;

  /** Set by whoever resumes the body, and cleared by the body before it can be resumed again. */
  private volatile @Nullable Turn turn;

  PortableStrand(Runnable body) {
    thread =
        VirtualThreads.unstarted(
            Thread.ofVirtual(),
            () -> {
              try {
                body.run();
              } finally {
                giveUpTurn().handBack(Turn.ENDED);
              }
            });
  }

  /** If the turn was passed on, the answer is about the last strand that had it. */
  @Override
  public boolean resume() {
    Turn lent = new Turn();
    turn = lent;
    if (started) {
      LockSupport.unpark(thread);
    } else {
      started = true;
      thread.start();
    }
    sleepUntil(() -> lent.outcome != Turn.LENT);
    return lent.outcome == Turn.PARKED;
  }

  @Override
  public boolean park() {
    giveUpTurn().handBack(Turn.PARKED);
    sleepUntil(() -> turn != null);
    return true;
  }

  /** Parks, runs {@code whenParked} as the resumer would have, and resumes {@code next}. */
  void parkInFavourOf(PortableStrand next, Runnable whenParked) {
    Turn passed = giveUpTurn();
    try {
      whenParked.run();
    } finally {
      next.turn = passed;
      LockSupport.unpark(next.thread);
    }
    sleepUntil(() -> turn != null);
  }

  @Override
  public Thread thread() {
    return thread;
  }

  private Turn giveUpTurn() {
    Turn held = Objects.requireNonNull(turn);
    turn = null;
    return held;
  }

  private void sleepUntil(BooleanSupplier done) {
    boolean interrupted = false;
    while (!done.getAsBoolean()) {
      interrupted |= Thread.interrupted();
      LockSupport.park(this);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static final class Turn {
    // LENT -> PARKED | ENDED   by the strand that hands it back
    static final int LENT = 0;
    static final int PARKED = 1;
    static final int ENDED = 2;

    private final Thread resumer = Thread.currentThread();
    volatile int outcome;

    void handBack(int how) {
      outcome = how;
      LockSupport.unpark(resumer);
    }
  }
}
