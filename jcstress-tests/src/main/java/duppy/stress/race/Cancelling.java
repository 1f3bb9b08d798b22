package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Task;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.time.Duration;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A cancel tells the truth about what will run, and leaves nothing waiting. */
public final class Cancelling {
  private Cancelling() {}

  @JCStressTest
  @State
  @Outcome(id = "true, 0", expect = ACCEPTABLE, desc = "Cancelled, and never ran.")
  @Outcome(id = "false, 1", expect = ACCEPTABLE, desc = "Too late, and ran once.")
  public static class CancelAgainstFire extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int runs;
    private final Handle task =
        rig.scheduler.schedule(eitherQueue(), oneOf(2) == 0 ? DELAY : Duration.ZERO, () -> runs++);

    @Actor
    public void cancel(ZI_Result result) {
      meet();
      result.r1 = task.cancel();
    }

    @Actor
    public void fire() {
      rig.advance(DELAY);
      meet();
      rig.work();
    }

    @Arbiter
    public void runs(ZI_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r2 = runs;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, [01]", expect = ACCEPTABLE, desc = "The follow-up never started.")
  public static class CancelAgainstFollowUp extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int steps;
    private final Handle chain = rig.scheduler.add(step(Duration.ZERO));

    private Task<Priority> step(Duration delay) {
      return Task.of(
          DIRECT,
          List.of(Event.delay(delay)),
          _ -> ++steps == 1 ? List.of(step(DELAY)) : List.of());
    }

    @Actor
    public void cancel(ZI_Result result) {
      meet();
      result.r1 = chain.cancel();
    }

    @Actor
    public void fire() {
      meet();
      rig.work();
    }

    @Arbiter
    public void steps(ZI_Result result) {
      rig.advance(DELAY);
      Rigs.ONE_WORKER.finish(rig);
      result.r2 = steps;
    }
  }

  /** The outcome: whether it was cancelled, has a result, and how often its body ran. */
  @JCStressTest
  @State
  @Outcome(
      id = {"true, true, [01]", "false, true, 1"},
      expect = ACCEPTABLE)
  public static class CancelAgainstFirstSlice extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int runs;
    private final Computation<Integer> computation =
        rig.scheduler.spawn(eitherQueue(), () -> ++runs);

    @Actor
    public void cancel(ZZI_Result result) {
      meet();
      result.r1 = computation.cancel();
    }

    @Actor
    public void begin() {
      meet();
      rig.work();
    }

    @Arbiter
    public void ended(ZZI_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r2 = computation.result().isDone();
      result.r3 = runs;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Cancelled, and unwound.")
  public static class CancelAgainstPark extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private final Computation<Boolean> computation =
        rig.scheduler.spawn(
            DIRECT,
            () -> {
              rig.scheduler.suspend(DIRECT, _ -> meet());
              return true;
            });

    @Actor
    public void cancel(ZZ_Result result) {
      meetBody();
      result.r1 = computation.cancel();
    }

    @Actor
    public void park() {
      rig.work();
    }

    @Arbiter
    public void ended(ZZ_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r2 = computation.result().isDone();
    }
  }
}
