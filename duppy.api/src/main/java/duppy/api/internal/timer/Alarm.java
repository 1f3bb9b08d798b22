package duppy.api.internal.timer;

import duppy.api.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** An entry of {@link Timers}. Tasks and waits extend it, so a timer costs no object of its own. */
public abstract class Alarm {
  private static final VarHandle PLACE = Handles.field(MethodHandles.lookup(), "place", int.class);
  static final int NOWHERE = 0;

  /** Breaks ties, oldest first, in whichever heap or ready queue holds this. */
  public long order;

  /** Says which heap holds this, and where. Written under that heap's lock. */
  volatile int place;

  /** Called once the deadline has passed, under no lock. It must not run user code. */
  public abstract void ring(long deadlineNanos);

  /** Moves this without a fence, which only an insertion needs. */
  final void moveTo(int newPlace) {
    PLACE.setRelease(this, newPlace);
  }
}
