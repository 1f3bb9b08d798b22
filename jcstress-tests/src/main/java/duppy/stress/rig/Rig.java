package duppy.stress.rig;

import duppy.api.Band;
import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.internal.engine.EngineParts;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Nanos;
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

  private final StillPlatform platform = new StillPlatform();
  private final EngineParts parts;
  private volatile boolean otherActorIsDone;
  private volatile @Nullable Throwable failure;

  private Rig(Pool<Priority> pool, Band... bands) {
    EngineBuilder<Priority> builder = new EngineBuilder<>();
    List.of(bands).forEach(builder::band);
    Engine<Priority> built =
        builder
            .rank(Priority::rank)
            .classifier(Priority::execution)
            .pool(pool)
            .maxBlocking(1)
            .onError((_, thrown) -> failure = thrown)
            .build(platform, ComputationEngine.choose());
    scheduler = built;
    parts = EngineParts.of(built);
  }

  /** Returns a rig with one blocking slot, not yet started. */
  public static Rig of(Pool<Priority> pool, Band... bands) {
    return new Rig(pool, bands);
  }

  /** Starts a ranked thread, which runs when an actor plays a worker. */
  public Thread startRanked(Priority priority, Runnable body) {
    Thread thread = parts.rankedThreads().factoryOnAnyPlatform(priority).newThread(body);
    thread.start();
    return thread;
  }

  /** Plays one round of the first worker. Where that would sleep, it returns. */
  public void work() {
    work(0);
  }

  public void work(int worker) {
    WorkerSteps.dispatch(parts.workers().all()[worker]);
  }

  /** Plays one round of the first worker, and returns whether that was handed on meanwhile. */
  public boolean workUntilHandedOn() {
    return WorkerSteps.dispatchAndLose(parts.workers().all()[0]);
  }

  /** Plays a thread that takes the first worker over if it can, and returns whether it did. */
  public boolean takeOver() {
    return WorkerSteps.takeOver(parts.workers().all()[0]);
  }

  /** Returns whether a place is held or kept away from its worker. */
  public boolean holdsPlace() {
    return parts.chooser().places.any();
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
              platform.workerWasUnparked ? "woken" : deadline != Nanos.NEVER ? "timed" : "asleep";
        };
    ScopedValue.where(StillPlatform.ON_PARK, sleep).run(this::work);
    return outcome[0];
  }

  public void done() {
    otherActorIsDone = true;
  }

  /** Plays each auxiliary thread until it is idle or has ended. */
  public void playAuxiliaries() {
    for (StillPlatform.Part part : List.copyOf(platform.parts)) {
      if (part.role() == Platform.Role.AUXILIARY) {
        try {
          ScopedValue.where(
                  StillPlatform.ON_PARK,
                  _ -> {
                    throw new Idle();
                  })
              .run(part.thread());
          platform.parts.remove(part);
        } catch (Idle stillThere) {
          // Its loop keeps nothing on the stack, so a later play takes it up again.
        }
      }
    }
  }

  /** Begins a stop, and plays the event thread through it, and all that it waits for. */
  public void stop() {
    scheduler.stop(Duration.ZERO);
    Runnable events = claim(Platform.Role.EVENTS);
    ScopedValue.where(StillPlatform.ON_PARK, _ -> playToEnd()).run(events);
  }

  /** After a stop, plays every thread that is left to its end. */
  public void playToEnd() {
    for (StillPlatform.Part part = platform.parts.poll();
        part != null;
        part = platform.parts.poll()) {
      Runnable thread = part.thread();
      thread.run();
    }
    Thread.yield();
  }

  /** Reports saturation, and returns the play of the thread that will ask the pool to grow. */
  public Runnable saturate() {
    parts.growth().observe(0, true);
    parts.growth().observe(Nanos.SECOND, true);
    return claim(Platform.Role.REPORTER);
  }

  private Runnable claim(Platform.Role role) {
    StillPlatform.Part part =
        platform.parts.stream().filter(each -> each.role() == role).findFirst().orElseThrow();
    platform.parts.remove(part);
    return part.thread();
  }

  /** Counts the threads that were asked for and have not begun. */
  public int threadsUnplayed() {
    return platform.parts.size();
  }

  public int threadsStarted() {
    return platform.starts.get();
  }

  public int threadsEnded() {
    return platform.ends.get();
  }

  public void advance(Duration time) {
    platform.clock.addAndGet(time.toNanos());
  }

  /** Stretches the caller's steps where they read the clock, as losing its core there would. */
  public void slowDownCaller() {
    platform.slowReader = Thread.currentThread();
  }

  /** Fires the timers that are due, as the event thread does for a busy worker. */
  public void expireTimers() {
    parts.timers().expire(platform.nowNanos());
  }

  /** Counts the ready jobs of a Direct or Threaded priority, more cheaply than a snapshot. */
  public int ready(Priority priority) {
    return parts.partitions().levelOf(priority).readyCount();
  }

  public int slotsInUse() {
    return parts.chooser().slots.inUse();
  }

  /** Runs all that is ready or due, and throws if any task has failed. */
  public void drain() {
    do {
      playAuxiliaries();
      work();
    } while (parts.workers().hasWork() || parts.chooser().isStarvedOfSlots());
    playAuxiliaries();
    otherActorIsDone = false;
    platform.workerWasUnparked = false;
    if (failure != null) {
      throw new AssertionError("A task failed.", failure);
    }
  }
}
