package duppy.stress.rig;

import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.computation.StrandKind;
import duppy.api.internal.engine.Core;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;
import duppy.api.internal.worker.WorkerSteps;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The production engine with none of its threads running. An actor plays one of them, through the
 * code that the thread would run, so that a race needs no more than two cores.
 */
public final class Rig {
  /** Ends the play of an auxiliary thread where it would sleep. */
  private static final class Idle extends RuntimeException {
    private static final long serialVersionUID = 1;

    Idle() {
      super(null, null, false, false);
    }
  }

  public final Scheduler<Priority> scheduler;

  private final StillHost host = new StillHost();
  private final Core core;
  private volatile boolean otherActorIsDone;
  private volatile @Nullable Throwable failure;

  private Rig(Pool<Priority> pool) {
    Engine<Priority> built =
        new EngineBuilder<Priority>()
            .rank(Priority::rank)
            .classifier(Priority::execution)
            .pool(pool)
            .maxBlocking(1)
            .onError((_, thrown) -> failure = thrown)
            .build(host, StrandKind.choose());
    scheduler = built;
    core = built.core();
  }

  /** Returns a rig with one blocking slot, not yet started. */
  public static Rig of(Pool<Priority> pool) {
    return new Rig(pool);
  }

  /** Plays one round of the first worker. Where that would sleep, it returns. */
  public void work() {
    work(0);
  }

  public void work(int worker) {
    WorkerSteps.dispatch(core, worker);
  }

  /** Plays the first worker until the other actor calls {@link #done}. */
  public void workUntilDone() {
    Spin.until(() -> {
      work();
      return otherActorIsDone;
    });
  }

  /**
   * Plays one round of the first worker, whose sleep lasts until the other actor calls {@link
   * #done}. Returns "awake" if it did not sleep, "woken", "timed" if it would wake by itself, or
   * else "asleep".
   */
  public String workOrSleep() {
    String[] outcome = {"awake"};
    Consumer<Long> sleep =
        deadline -> {
          Spin.until(() -> otherActorIsDone);
          outcome[0] =
              host.workerWasUnparked ? "woken" : deadline != Nanos.NEVER ? "timed" : "asleep";
        };
    ScopedValue.where(StillHost.ON_PARK, sleep).run(this::work);
    return outcome[0];
  }

  public void done() {
    otherActorIsDone = true;
  }

  /** Plays each auxiliary thread until it is idle or has ended. */
  public void playAuxiliaries() {
    for (StillHost.Part part : List.copyOf(host.parts)) {
      if (part.role() == Host.Role.AUXILIARY) {
        try {
          ScopedValue.where(
                  StillHost.ON_PARK,
                  _ -> {
                    throw new Idle();
                  })
              .run(part.thread());
          host.parts.remove(part);
        } catch (Idle stillThere) {
          // Its loop keeps nothing on the stack, so a later play takes it up again.
        }
      }
    }
  }

  /** Begins a stop, and plays the event thread through it, and all that it waits for. */
  public void stop() {
    scheduler.stop(Duration.ZERO);
    Runnable events = claim(Host.Role.EVENTS);
    ScopedValue.where(StillHost.ON_PARK, _ -> playToEnd()).run(events);
  }

  /** After a stop, plays every thread that is left to its end. */
  public void playToEnd() {
    for (StillHost.Part part = host.parts.poll(); part != null; part = host.parts.poll()) {
      Runnable thread = part.thread();
      thread.run();
    }
    Thread.yield();
  }

  /** Reports saturation, and returns the play of the thread that will ask the pool to grow. */
  public Runnable saturate() {
    WorkerSteps.reportSaturation(core);
    return claim(Host.Role.REPORTER);
  }

  private Runnable claim(Host.Role role) {
    StillHost.Part part =
        host.parts.stream().filter(each -> each.role() == role).findFirst().orElseThrow();
    host.parts.remove(part);
    return part.thread();
  }

  /** Counts the threads that were asked for and have not begun. */
  public int threadsUnplayed() {
    return host.parts.size();
  }

  public int threadsStarted() {
    return host.starts.get();
  }

  public int threadsEnded() {
    return host.ends.get();
  }

  public void advance(Duration time) {
    host.clock.addAndGet(time.toNanos());
  }

  /** Stretches the caller's steps where they read the clock, as losing its core there would. */
  public void slowDownCaller() {
    host.slowReader = Thread.currentThread();
  }

  /** Rings the timers that are due, as the event thread does for a busy worker. */
  public void expireTimers() {
    core.timers.expire(host.nowNanos());
  }

  /** Counts the ready jobs of a Direct or Threaded priority, more cheaply than a snapshot. */
  public int ready(Priority priority) {
    return core.ranked.size(core.lanes.route(priority));
  }

  public int slotsInUse() {
    return core.ranked.slotsInUse();
  }

  /** Runs all that is ready or due, and throws if any task has failed. */
  public void drain() {
    do {
      playAuxiliaries();
      work();
    } while (core.dispatcher.hasWork() || core.ranked.isStarvedOfSlots());
    playAuxiliaries();
    otherActorIsDone = false;
    host.workerWasUnparked = false;
    if (failure != null) {
      throw new AssertionError("A task failed.", failure);
    }
  }
}
