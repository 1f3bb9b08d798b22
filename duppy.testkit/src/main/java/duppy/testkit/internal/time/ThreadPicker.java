package duppy.testkit.internal.time;

import duppy.api.internal.engine.EngineView;
import duppy.api.internal.support.Nanos;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Decides who runs next, and moves the clock when nobody can. Guarded by the platform's lock. */
final class ThreadPicker {
  private final SplittableRandom random;
  private final SimulatedThread driver;
  private final EventThreadSchedule events = new EventThreadSchedule();

  /** In order of arrival, so that a seed means the same each time. */
  private final List<SimulatedThread> threads = new ArrayList<>();

  private final List<SimulatedThread> candidates = new ArrayList<>();
  private volatile long nowNanos;

  ThreadPicker(SimulatedThread driver, long seed) {
    this.driver = driver;
    random = new SplittableRandom(seed);
    threads.add(driver);
  }

  /** Any thread may read this. */
  long nowNanos() {
    return nowNanos;
  }

  void add(SimulatedThread simulated, boolean isEventThread) {
    threads.add(simulated);
    if (isEventThread) {
      events.assign(simulated);
    }
  }

  void remove(SimulatedThread simulated) {
    threads.remove(simulated);
  }

  List<SimulatedThread> all() {
    return threads;
  }

  @Nullable SimulatedThread sleepingAs(Thread thread) {
    for (SimulatedThread simulated : threads) {
      if (thread.equals(simulated.sleeper)) {
        return simulated;
      }
    }
    return null;
  }

  /** Returns null if nobody will ever run again. */
  @Nullable SimulatedThread next(EngineView engine) {
    boolean eventsNeeded =
        engine.state().isClosed() || isAnyTaskBlocked() || engine.needsRounds().getAsBoolean();
    while (true) {
      long earliest = Nanos.NEVER;
      candidates.clear();
      for (SimulatedThread simulated : threads) {
        long due = dueNanos(simulated, engine, eventsNeeded);
        earliest = Math.min(earliest, due);
        if (due <= nowNanos && !isAdvancing(simulated)) {
          candidates.add(simulated);
        }
      }
      if (earliest <= nowNanos) {
        SimulatedThread chosen = candidates.isEmpty() ? driver : pickCandidate();
        events.noteChoice(chosen, eventsNeeded, nowNanos);
        return chosen;
      }
      if (earliest == Nanos.NEVER) {
        // The driver wakes to hear of it, and may go on to stop the scheduler.
        events.noteChoice(driver, eventsNeeded, nowNanos);
        return null;
      }
      nowNanos = earliest;
    }
  }

  private long dueNanos(SimulatedThread simulated, EngineView engine, boolean eventsNeeded) {
    long asked = simulated.awake && !isAdvancing(simulated) ? nowNanos : simulated.deadlineNanos;
    return events.isAssignedTo(simulated) ? events.dueNanos(asked, eventsNeeded, engine) : asked;
  }

  /** A driver that advances heeds no unpark, and goes last at the time that it asked for. */
  private boolean isAdvancing(SimulatedThread simulated) {
    return simulated.equals(driver) && !simulated.blocked;
  }

  private SimulatedThread pickCandidate() {
    return candidates.get(candidates.size() == 1 ? 0 : random.nextInt(candidates.size()));
  }

  private boolean isAnyTaskBlocked() {
    for (SimulatedThread simulated : threads) {
      if (simulated.blocked && !simulated.equals(driver)) {
        return true;
      }
    }
    return false;
  }
}
