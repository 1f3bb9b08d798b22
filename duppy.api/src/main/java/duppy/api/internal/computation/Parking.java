package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.internal.engine.Core;
import duppy.api.internal.engine.Party;
import duppy.api.internal.ivar.Cell;
import duppy.api.internal.ivar.Subscription;
import duppy.api.internal.ready.Route;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.StackProbe;
import duppy.api.internal.thread.Blocking;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.thread.SystemHost;
import duppy.api.internal.wait.Wait;
import duppy.api.ivar.IVar;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ways to wait. Each parks a computation, or inside {@code blocking} blocks the thread. */
public final class Parking {
  private final Core core;

  public Parking(Core core) {
    this.core = core;
  }

  /** Returns once {@code cell} is done, in whichever way the caller is allowed to wait. */
  public static void awaitFilled(IVar<?> cell) {
    Seat seat = Seat.ofCaller();
    awaitFilled(cell, seat != null ? seat.core.host : SystemHost.forOutsiders());
  }

  static void awaitFilled(IVar<?> cell, Host outsidersHost) {
    Seat seat = Seat.ofCaller();
    if (seat != null && seat.running() != null && seat.role != Host.Role.USER) {
      seat.core.parking.await(null, new Event[] {Event.filled(cell)});
      return;
    }
    Thread caller = Thread.currentThread();
    Subscription subscription = ((Cell<?>) cell).subscribe(() -> outsidersHost.unpark(caller));
    try {
      Blocking.until(outsidersHost, cell::isDone);
    } finally {
      subscription.cancel();
    }
  }

  public boolean inComputation() {
    Fiber<?> fiber = Fiber.current();
    return fiber != null && fiber.core.equals(core) && !fiber.isFinished();
  }

  /** Without a priority, the computation keeps its own. */
  public List<Event> await(@Nullable Object priority, Event[] events) {
    Fiber<?> fiber = parker();
    Route route = priority != null ? core.lanes.route(priority) : ownRoute(fiber);
    Wait wait = newWait(fiber, route);
    try {
      wait.on(events, route == null ? null : route.lane);
      waitOut(fiber, wait, priority, route);
      return wait.occurred();
    } finally {
      wait.close();
    }
  }

  /** Returns whether the resumer came before the timeout. */
  public boolean suspend(Object priority, long timeoutNanos, Consumer<Runnable> register) {
    Fiber<?> fiber = parker();
    Route route = core.lanes.route(priority);
    Wait wait = newWait(fiber, route);
    try {
      long now = timeoutNanos == Nanos.NEVER ? 0 : core.host.nowNanos();
      register.accept(wait::resume);
      wait.until(Nanos.after(now, timeoutNanos), now);
      waitOut(fiber, wait, priority, route);
      return wait.wasResumed();
    } finally {
      wait.close();
    }
  }

  public void reschedule(Object priority) {
    Fiber<?> fiber = parker();
    Route route = core.lanes.route(priority);
    if (fiber != null) {
      fiber.park(null, priority, route);
      if (fiber.mustUnwind()) {
        throw fiber.cancellation();
      }
    }
  }

  /**
   * Returns the computation to park, or null if the caller is to block.
   *
   * @throws IllegalStateException if it may do neither
   * @throws Cancelled if it may no longer wait
   */
  @Nullable Fiber<?> parker() {
    Fiber<?> fiber = Fiber.current();
    boolean blocking = Sections.isBlocking(fiber);
    if (!blocking && (fiber == null || fiber.isFinished())) {
      throw new IllegalStateException(
          "Only a computation can park. Start one with run or spawn, or wait inside blocking.");
    }
    if (fiber != null && !fiber.isFinished()) {
      if (fiber.mustUnwind()) {
        throw fiber.cancellation();
      }
      if (!blocking && !fiber.core.equals(core)) {
        throw new IllegalStateException(
            "This computation belongs to another scheduler. Park on that one, or use blocking.");
      }
    }
    if (blocking && core.lifecycle.isClosed()) {
      throw stopped();
    }
    if (blocking) {
      return null;
    }
    if (core.strands == StrandKind.PORTABLE) {
      StackProbe.requireRoom();
    }
    return fiber;
  }

  Wait newWait(@Nullable Fiber<?> parker) {
    return newWait(parker, ownRoute(parker));
  }

  private Wait newWait(@Nullable Fiber<?> parker, @Nullable Route route) {
    return parker != null
        ? Wait.releasing(parker, Objects.requireNonNull(route))
        : Wait.blockingCaller(core);
  }

  /** Waits at the caller's own priority. */
  void waitOut(@Nullable Fiber<?> parker, Wait wait) {
    waitOut(parker, wait, null, ownRoute(parker));
  }

  private void waitOut(
      @Nullable Fiber<?> parker, Wait wait, @Nullable Object priority, @Nullable Route route) {
    if (parker == null) {
      block(wait);
      return;
    }
    parker.park(wait, priority != null ? priority : parker.priority, Objects.requireNonNull(route));
    // A cancel that came after the event still wins: no later step may start.
    if (wait.wasAborted() || parker.mustUnwind()) {
      throw parker.cancellation();
    }
  }

  private void block(Wait wait) {
    Fiber<?> fiber = Fiber.current();
    boolean cancellable = fiber != null && !fiber.isFinished();
    Party blocked = wait::abort;
    core.admission.enter(blocked);
    // On the threads pool, what it waits for may need another body to run.
    Seat seat = core.seatOfCaller();
    boolean unlocked = seat != null && !wait.hasEnded() && seat.unlock();
    try {
      if (core.lifecycle.isClosed()) {
        wait.abort();
      }
      if (fiber != null && cancellable) {
        fiber.block(wait);
      } else {
        wait.block();
      }
    } finally {
      core.admission.leave(blocked, false);
      if (seat != null && unlocked) {
        seat.relock();
      }
    }
    if (fiber != null && cancellable && (wait.wasAborted() || fiber.mustUnwind())) {
      throw fiber.cancellation();
    }
    if (wait.wasAborted()) {
      throw stopped();
    }
  }

  private static @Nullable Route ownRoute(@Nullable Fiber<?> parker) {
    return parker == null ? null : parker.route;
  }

  private static Cancelled stopped() {
    return new Cancelled("The scheduler stopped.");
  }
}
