package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Async;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.util.Optional;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** An async task loses no wake-up, and stays stopped. */
public final class Asyncs {
  private Asyncs() {}

  @JCStressTest
  @State
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "It ran once more.")
  public static class WakeAgainstFinish extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int runs;
    private final Async async =
        rig.scheduler.async(
            DIRECT,
            () -> {
              if (++runs > 1) {
                return Optional.empty();
              }
              meet();
              return oneOf(2) == 0 ? Optional.empty() : Optional.of(DELAY);
            });

    @Actor
    public void finish() {
      async.wakeUp();
      rig.work();
    }

    @Actor
    public void wake() {
      meetBody();
      async.wakeUp();
    }

    @Arbiter
    public void runs(I_Result result) {
      rig.drain();
      result.r1 = runs;
      async.stop();
      Rigs.ONE_WORKER.finish(rig);
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "(true|false), false, 0", expect = ACCEPTABLE, desc = "It stays stopped, unrun.")
  public static class WakeAgainstStop extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int runs;
    private final Async async =
        rig.scheduler.async(
            DIRECT,
            () -> {
              runs++;
              return Optional.empty();
            });

    @Actor
    public void wake(ZZI_Result result) {
      meet();
      result.r1 = succeeds(async::wakeUp);
    }

    @Actor
    public void stop() {
      meet();
      async.stop();
    }

    @Arbiter
    public void afterwards(ZZI_Result result) {
      result.r2 = succeeds(async::wakeUp);
      Rigs.ONE_WORKER.finish(rig);
      result.r3 = runs;
    }
  }
}
