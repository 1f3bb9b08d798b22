package duppy.api.internal.computation;

import duppy.api.Body;
import duppy.api.internal.runtime.Dispatcher;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The three sections that change the rules for a stretch of code: blocking, unlocked, shielded. */
public final class Sections {
  /** Set while a thread that cannot park is inside {@code blocking}. */
  private static final ThreadLocal<@Nullable Boolean> BLOCKING = new ThreadLocal<>();

  private Sections() {}

  public static boolean isCallerBlocking() {
    Parkable caller = Parkable.ofCaller();
    return caller != null ? caller.isBlocking() : BLOCKING.get() != null;
  }

  public static <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function)
      throws X {
    if (isCallerBlocking()) {
      return function.run();
    }
    setBlocking(true);
    try {
      return function.run();
    } finally {
      setBlocking(false);
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T unlocked(
      RunState state, Body<T, X> function) throws X {
    Runner runner = Runner.current(state);
    if (runner == null || !runner.unlock()) {
      return function.run();
    }
    Parkable caller = Parkable.ofCaller();
    if (caller != null) {
      caller.noteUnlocked();
    }
    try {
      return function.run();
    } finally {
      if (caller != null) {
        // It may have parked and moved.
        caller.relock();
      } else {
        runner.relock();
      }
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T shielded(
      long limitNanos, Body<T, X> function) throws X {
    Parkable caller = Parkable.ofCaller();
    if (caller == null || limitNanos == 0) {
      return function.run();
    }
    Dispatcher dispatcher = caller.tasks().dispatcher();
    Shield shield = new Shield(caller);
    try {
      long now = caller.tasks().platform().nowNanos();
      dispatcher.setTimer(shield, Nanos.after(now, limitNanos), now);
      return function.run();
    } finally {
      dispatcher.cancelTimer(shield);
      shield.lower();
    }
  }

  private static void setBlocking(boolean blocking) {
    Parkable caller = Parkable.ofCaller();
    if (caller != null) {
      caller.setBlocking(blocking);
    } else if (blocking) {
      BLOCKING.set(true);
    } else {
      BLOCKING.remove();
    }
  }

  private static final class Shield extends Timer {
    private final Parkable caller;
    private final AtomicBoolean raised = new AtomicBoolean(true);

    Shield(Parkable caller) {
      this.caller = caller;
      caller.raiseShield();
    }

    @Override
    public void fire(long deadlineNanos) {
      lower();
    }

    void lower() {
      if (raised.getAndSet(false)) {
        caller.lowerShield();
      }
    }
  }
}
