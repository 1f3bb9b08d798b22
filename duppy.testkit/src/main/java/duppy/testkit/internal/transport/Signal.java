package duppy.testkit.internal.transport;

import duppy.api.Event;
import duppy.api.ivar.IVar;
import org.jspecify.annotations.Nullable;

/** An event that can occur again and again. Its owner guards it; raising it runs no user code. */
public final class Signal {
  private @Nullable IVar<Boolean> next;

  /** Returns an event that occurs at once if {@code holdsNow}, and otherwise at the next raise. */
  public Event event(boolean holdsNow) {
    if (holdsNow) {
      return Event.filled(IVar.of(true));
    }
    if (next == null) {
      next = IVar.on(Runnable::run);
    }
    return Event.filled(next);
  }

  public void raise() {
    IVar<Boolean> awaited = next;
    next = null;
    if (awaited != null) {
      awaited.fill(true);
    }
  }
}
