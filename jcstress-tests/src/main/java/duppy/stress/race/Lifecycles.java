package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Async;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Task;
import duppy.pool.domains.Domains;
import duppy.pool.growing.Growing;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.L_Result;
import org.openjdk.jcstress.infra.results.ZII_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** A scheduler starts once, and a stop leaves neither work nor a thread behind. */
public final class Lifecycles {
  private Lifecycles() {}

  @JCStressTest
  @State
  @Outcome(
      id = {"refused", "dropped"},
      expect = ACCEPTABLE)
  public static class StopAgainstAdd extends Race {
    private final Rig rig = Rig.of(Domains.of(1));
    private final Priority priority = eitherQueue();
    private @Nullable Handle added;

    @Actor
    public void stop() {
      meet();
      rig.stop();
    }

    @Actor
    public void add() {
      Scheduler<Priority> scheduler = rig.scheduler;
      rig.slowDownCaller();
      meet();
      try {
        added =
            switch (oneOf(4)) {
              case 0 -> scheduler.submit(priority, () -> {});
              case 1 -> scheduler.schedule(priority, DELAY, () -> {});
              case 2 ->
                  scheduler.add(Task.of(priority, List.of(Event.delay(DELAY)), _ -> List.of()));
              default -> scheduler.spawn(priority, () -> true);
            };
      } catch (RejectedExecutionException refused) {
        added = null;
      }
    }

    @Arbiter
    public void left(L_Result result) {
      rig.playToEnd();
      boolean unfinished = added instanceof Computation<?> spawned && !spawned.result().isDone();
      if (unfinished || !rig.scheduler.snapshot().counts().isEmpty()) {
        result.r1 = "stranded";
      } else {
        result.r1 = added == null ? "refused" : "dropped";
      }
    }
  }

  /** No worker runs here, so a drain that says that all has finished has missed what was added. */
  @JCStressTest
  @State
  @Outcome(
      id = {"refused", "seen"},
      expect = ACCEPTABLE)
  public static class DrainAgainstAdd extends Race {
    private final Rig rig = Rig.of(Domains.of(1));
    private final Runnable adding =
        switch (oneOf(4)) {
          case 0 -> () -> rig.scheduler.submit(eitherQueue(), () -> {});
          case 1 -> () -> rig.scheduler.launch(eitherQueue(), () -> {});
          case 2 -> rig.scheduler.async(eitherQueue(), Optional::empty)::wakeUp;
          default -> delayedAsync()::wakeUp;
        };
    private boolean finished;
    private boolean refused;

    private Async delayedAsync() {
      Async async = rig.scheduler.async(eitherQueue(), () -> Optional.of(DELAY));
      async.wakeUp();
      rig.work();
      return async;
    }

    @Actor
    public void drain() {
      meet();
      finished = rig.scheduler.drain(Duration.ZERO);
    }

    @Actor
    public void add() {
      rig.slowDownCaller();
      meet();
      try {
        adding.run();
      } catch (RejectedExecutionException draining) {
        refused = true;
      }
    }

    @Arbiter
    public void fate(L_Result result) {
      rig.stop();
      result.r1 = refused ? "refused" : finished ? "missed" : "seen";
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"true, false, 2", "false, true, 2"},
      expect = ACCEPTABLE,
      desc = "One start won, and made the event thread and the worker.")
  public static class StartAgainstStart extends Race {
    private final Rig rig = Rig.of(Domains.of(1));

    @Actor
    public void first(ZZI_Result result) {
      meet();
      result.r1 = succeeds(rig.scheduler::start);
    }

    @Actor
    public void second(ZZI_Result result) {
      meet();
      result.r2 = succeeds(rig.scheduler::start);
    }

    @Arbiter
    public void threads(ZZI_Result result) {
      result.r3 = rig.threadsStarted();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, 2, 2", expect = ACCEPTABLE, desc = "Started, and both threads ended.")
  @Outcome(id = "false, 1, 1", expect = ACCEPTABLE, desc = "Refused; the event thread ended.")
  public static class StartAgainstStop extends Race {
    private final Rig rig = Rig.of(Domains.of(1));

    @Actor
    public void start(ZII_Result result) {
      meet();
      result.r1 = succeeds(rig.scheduler::start);
    }

    @Actor
    public void stop(ZII_Result result) {
      meet();
      rig.stop();
      result.r2 = rig.threadsEnded();
    }

    @Arbiter
    public void threads(ZII_Result result) {
      result.r3 = rig.threadsStarted();
    }
  }

  /** The outcome: the workers, and the threads that were made but not waited for. */
  @JCStressTest
  @State
  @Outcome(id = "[12], 0", expect = ACCEPTABLE)
  public static class GrowthAgainstStop extends Race {
    private final Rig rig = Rig.of(Growing.of(1, 2));
    private final Runnable reporter;
    private int playedByTheEnd;

    public GrowthAgainstStop() {
      rig.scheduler.start();
      reporter = rig.saturate();
    }

    @Actor
    public void grow() {
      meet();
      reporter.run();
    }

    @Actor
    public void stop() {
      meet();
      rig.stop();
      playedByTheEnd = rig.threadsStarted() - rig.threadsUnplayed();
    }

    @Arbiter
    public void threads(II_Result result) {
      result.r1 = rig.scheduler.snapshot().workers();
      result.r2 = rig.threadsStarted() - playedByTheEnd;
    }
  }
}
