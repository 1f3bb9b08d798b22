package duppy.api.internal.timer;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** An entry of {@link Timers}. Jobs and waits extend it, so it costs no object of its own. */
public abstract class Timer {
  private static final AtomicIntegerFieldUpdater<Timer> PLACE =
      AtomicIntegerFieldUpdater.newUpdater(Timer.class, "place");

  /** Breaks ties, oldest first, in whichever heap or ready queue holds this. */
  public long order;

  /** A {@link Place}. Written under its shard's lock, with no fence. */
  volatile int place;

  /** Returns how urgent it is, below {@link Timers#URGENCIES}. It is constant while this is set. */
  public int urgency() {
    return 0;
  }

  /** Called once the deadline has passed, under no lock. It must not run user code. */
  public void fire(long deadlineNanos) {}

  /**
   * Called for one that a stop takes out of the timers or a ready queue. It must not run user code.
   */
  public void drop() {}

  void moveTo(int newPlace) {
    PLACE.lazySet(this, newPlace);
  }
}
