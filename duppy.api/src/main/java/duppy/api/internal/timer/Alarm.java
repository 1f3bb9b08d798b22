package duppy.api.internal.timer;

import duppy.api.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** An entry of {@link Timers}. Tasks and waits extend it, so a timer costs no object of its own. */
public abstract class Alarm {
  private static final VarHandle PLACE = Handles.field(MethodHandles.lookup(), "place", int.class);

  /** Breaks ties, oldest first, in whichever heap or ready queue holds this. */
  public long order;

  /** A {@link Place}. Written under its shard's lock, with no fence. */
  volatile int place;

  /** Returns how urgent it is, below {@link Timers#LEVELS}. It is constant while this is set. */
  public abstract int level();

  /** Called once the deadline has passed, under no lock. It must not run user code. */
  public abstract void ring(long deadlineNanos);

  void moveTo(int newPlace) {
    PLACE.setRelease(this, newPlace);
  }
}
