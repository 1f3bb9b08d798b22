package duppy.testkit.internal.time;

import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Decides who runs next, and moves the clock when nobody can. Guarded by the host's lock. */
final class Casting {
  private final SplittableRandom random;
  private final Actor driver;
  private final EventShift events = new EventShift();

  /** In order of arrival, so that a seed means the same each time. */
  private final List<Actor> actors = new ArrayList<>();

  private final List<Actor> candidates = new ArrayList<>();
  private volatile long nowNanos;

  Casting(Actor driver, long seed) {
    this.driver = driver;
    random = new SplittableRandom(seed);
    actors.add(driver);
  }

  /** Any thread may read this. */
  long nowNanos() {
    return nowNanos;
  }

  void add(Actor actor, boolean isEventThread) {
    actors.add(actor);
    if (isEventThread) {
      events.assign(actor);
    }
  }

  void remove(Actor actor) {
    actors.remove(actor);
  }

  List<Actor> all() {
    return actors;
  }

  @Nullable Actor sleepingAs(Thread thread) {
    for (Actor actor : actors) {
      if (thread.equals(actor.sleeper)) {
        return actor;
      }
    }
    return null;
  }

  /** Returns null if nobody will ever run again. */
  @Nullable Actor next(Core core) {
    boolean eventsNeeded = core.lifecycle.isClosed() || isAnyTaskBlocked();
    while (true) {
      long earliest = Nanos.NEVER;
      candidates.clear();
      for (Actor actor : actors) {
        long due = dueNanos(actor, core, eventsNeeded);
        earliest = Math.min(earliest, due);
        if (due <= nowNanos && !isAdvancing(actor)) {
          candidates.add(actor);
        }
      }
      if (earliest <= nowNanos) {
        Actor chosen = candidates.isEmpty() ? driver : pickCandidate();
        events.noteTurn(chosen, eventsNeeded, nowNanos);
        return chosen;
      }
      if (earliest == Nanos.NEVER) {
        // The driver wakes to hear of it, and may go on to stop the scheduler.
        events.noteTurn(driver, eventsNeeded, nowNanos);
        return null;
      }
      nowNanos = earliest;
    }
  }

  private long dueNanos(Actor actor, Core core, boolean eventsNeeded) {
    long asked = actor.awake && !isAdvancing(actor) ? nowNanos : actor.deadlineNanos;
    return events.isAssignedTo(actor) ? events.dueNanos(asked, eventsNeeded, core) : asked;
  }

  /** A driver that advances heeds no unpark, and goes last at the time that it asked for. */
  private boolean isAdvancing(Actor actor) {
    return actor.equals(driver) && !actor.blocked;
  }

  private Actor pickCandidate() {
    return candidates.get(candidates.size() == 1 ? 0 : random.nextInt(candidates.size()));
  }

  private boolean isAnyTaskBlocked() {
    for (Actor actor : actors) {
      if (actor.blocked && !actor.equals(driver)) {
        return true;
      }
    }
    return false;
  }
}
