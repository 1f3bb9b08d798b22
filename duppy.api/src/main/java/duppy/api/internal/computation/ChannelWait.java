package duppy.api.internal.computation;

import duppy.api.Event;
import duppy.api.internal.library.ReusableWait;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.LazyTimer;
import duppy.api.internal.wait.Events;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one implementation of {@link ReusableWait}. A {@link Wait} is used again only if its event
 * ended it, since the poller has then let go of its watch.
 */
@SuppressWarnings("ReferenceEquality") // Comparing events would cost more than it saves.
public final class ChannelWait implements ReusableWait {
  private final Waits waits;
  private final LazyTimer timer;
  private volatile @Nullable Wait wait;

  // Used by the caller that waits. The first two are what the wait was made for.
  private @Nullable Event event;
  private @Nullable PriorityLevel level;
  private long beganNanos;

  public ChannelWait(Waits waits) {
    this.waits = waits;
    timer = new LazyTimer(waits.dispatcher(), this::resume);
  }

  @Override
  public boolean tryAwait(Event ready, LongSupplier timeoutNanos) {
    ComputationJob<?> caller = ComputationJob.unfinishedCaller();
    if (caller == null || !(ready instanceof Events.Ready) || !mayPark(caller)) {
      return false;
    }
    Wait current = renewable(ready, caller);
    boolean occurred = false;
    try {
      if (current == null) {
        current = caller.newWait(waits, caller.level());
        wait = current;
        current.on(new Event[] {ready}, caller.level().partition);
      } else {
        current.renew(caller.job, caller.level().partition);
      }
      occurred = park(caller, current, timeoutNanos.getAsLong());
      return occurred;
    } finally {
      if (current != null) {
        end(current, occurred);
      }
    }
  }

  private boolean mayPark(ComputationJob<?> caller) {
    FullStack.requireRoom();
    return caller.owner.tasks().state().equals(waits.state())
        && waits.state().wasStarted()
        && !Sections.isBlocking(caller)
        && !caller.mustUnwind();
  }

  /** Returns the last wait, if it can be renewed for this event and caller. */
  private @Nullable Wait renewable(Event ready, ComputationJob<?> caller) {
    if (ready == event && caller.level() == level) {
      return wait;
    }
    wait = null;
    event = ready;
    level = caller.level();
    return null;
  }

  private boolean park(ComputationJob<?> caller, Wait current, long timeoutNanos) {
    if (timeoutNanos != Nanos.NEVER) {
      beganNanos = waits.platform().nowNanos();
    }
    timer.set(Nanos.after(beganNanos, timeoutNanos), beganNanos, current.urgency());
    if (!caller.tryPark(current, null, null)) {
      return false;
    }
    if (caller.mustUnwind()) {
      throw caller.cancellation();
    }
    return current.wasEndedByEvent();
  }

  private void end(Wait current, boolean occurred) {
    if (occurred) {
      current.forgetOwner();
    } else {
      wait = null;
      timer.clear();
      current.close();
    }
  }

  @Override
  public Duration began() {
    return Duration.ofNanos(beganNanos);
  }

  @Override
  public void wake() {
    FullStack.requireRoomToEnd();
    // In this order: a wait that counted on the timer is then ended.
    timer.clear();
    resume();
  }

  private void resume() {
    Wait current = wait;
    if (current != null) {
      current.resume();
    }
  }
}
