package duppy.stress.race;

import static java.util.Objects.requireNonNull;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.stress.rig.Parked;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** A parked computation becomes ready exactly once. */
public final class Resuming {
  private Resuming() {}

  abstract static class TwoEnds extends Race {
    final Rig rig = Rigs.ONE_WORKER.borrow();
    final Parked parked = new Parked(rig, DIRECT, () -> {});

    String finish() {
      int ready = rig.ready(DIRECT);
      if (ready != 1) {
        // The queue is broken, so the rig is not used again.
        return "ready " + ready + " times";
      }
      Rigs.ONE_WORKER.finish(rig);
      return parked.computation.join() ? "resumed" : "timed out";
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"resumed", "timed out"},
      expect = ACCEPTABLE)
  public static class ResumeAgainstTimeout extends TwoEnds {
    @Actor
    public void resume() {
      meet();
      parked.resume();
    }

    @Actor
    public void timeOut() {
      rig.advance(Parked.TIMEOUT);
      meet();
      rig.expireTimers();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "resumed", expect = ACCEPTABLE)
  public static class TwoResumers extends TwoEnds {
    @Actor
    public void first() {
      meet();
      parked.resume();
    }

    @Actor
    public void second() {
      meet();
      parked.resume();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = finish();
    }
  }

  /**
   * The resumer then plays a second worker, which must not find it before it has left the first.
   */
  @JCStressTest
  @State
  @Outcome(id = "1", expect = ACCEPTABLE, desc = "It went on, once.")
  public static class ResumeAgainstPark extends Race {
    private final Rig rig = Rigs.TWO_WORKERS.borrow();
    private @Nullable Runnable resumer;
    private int continued;

    public ResumeAgainstPark() {
      rig.scheduler.spawn(
          DIRECT,
          () -> {
            rig.scheduler.suspend(
                DIRECT,
                given -> {
                  resumer = given;
                  meet();
                });
            return ++continued;
          });
    }

    @Actor
    public void park() {
      rig.work(0);
    }

    @Actor
    public void resume() {
      meetBody();
      // Most of a park lies before the step that races.
      Spin.dawdle(10);
      requireNonNull(resumer).run();
      rig.work(1);
    }

    @Arbiter
    public void continued(I_Result result) {
      Rigs.TWO_WORKERS.finish(rig);
      result.r1 = continued;
    }
  }
}
