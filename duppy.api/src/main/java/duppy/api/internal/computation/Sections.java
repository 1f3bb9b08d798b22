package duppy.api.internal.computation;

import duppy.api.Body;
import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.timer.Alarm;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The three sections that change the rules for a stretch of code: blocking, unlocked, shielded. */
public final class Sections {
  /** Set while a thread that is no computation is inside {@code blocking}. */
  private static final ThreadLocal<@Nullable Boolean> BLOCKING = new ThreadLocal<>();

  private Sections() {}

  public static boolean isBlocking(@Nullable Fiber<?> caller) {
    return caller != null ? caller.blocking : BLOCKING.get() != null;
  }

  public static <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function)
      throws X {
    Fiber<?> fiber = Fiber.current();
    if (isBlocking(fiber)) {
      return function.run();
    }
    setBlocking(fiber, true);
    try {
      return function.run();
    } finally {
      setBlocking(fiber, false);
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T unlocked(
      Core core, Body<T, X> function) throws X {
    Seat seat = core.seatOfCaller();
    if (seat == null || !seat.unlock()) {
      return function.run();
    }
    Fiber<?> fiber = Fiber.current();
    if (fiber != null) {
      fiber.unlocked = true;
    }
    try {
      return function.run();
    } finally {
      if (fiber != null) {
        // It may have parked and moved.
        fiber.unlocked = false;
        seat = fiber.seat();
      }
      seat.relock();
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T shielded(
      long limitNanos, Body<T, X> function) throws X {
    Fiber<?> fiber = Fiber.current();
    if (fiber == null || limitNanos == 0) {
      return function.run();
    }
    Core core = fiber.core;
    Shield shield = new Shield(fiber);
    try {
      long now = core.host.nowNanos();
      core.dispatcher.setAlarm(shield, Nanos.after(now, limitNanos), now);
      return function.run();
    } finally {
      core.timers.remove(shield);
      shield.lower();
    }
  }

  private static void setBlocking(@Nullable Fiber<?> caller, boolean blocking) {
    if (caller != null) {
      caller.blocking = blocking;
    } else if (blocking) {
      BLOCKING.set(true);
    } else {
      BLOCKING.remove();
    }
  }

  private static final class Shield extends Alarm {
    private final Fiber<?> fiber;
    private final AtomicBoolean raised = new AtomicBoolean(true);

    Shield(Fiber<?> fiber) {
      this.fiber = fiber;
      fiber.raiseShield();
    }

    @Override
    public int level() {
      return 0;
    }

    @Override
    public void ring(long deadlineNanos) {
      lower();
    }

    void lower() {
      if (raised.getAndSet(false)) {
        fiber.lowerShield();
      }
    }
  }
}
