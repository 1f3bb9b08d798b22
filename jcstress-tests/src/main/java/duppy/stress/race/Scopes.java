package duppy.stress.race;

import static java.util.Objects.requireNonNull;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A fork is refused, or its owner waits for it and the scheduler knows of it. */
public final class Scopes {
  private Scopes() {}

  @JCStressTest
  @State
  @Outcome(
      id = {"refused", "kept"},
      expect = ACCEPTABLE)
  public static class ForkAgainstLastEnd extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private final Permits go = Permits.of(rig.scheduler, 0);
    private final boolean bodyGoesOn = oneOf(2) == 0;
    private final Computation<?> owner =
        rig.scheduler.launch(DIRECT, () -> Scope.run(rig.scheduler, this::own));
    private @Nullable Scope<Priority> scope;
    private boolean forked;

    private boolean own(Scope<Priority> opened) {
      scope = opened;
      opened.launch(DIRECT, this::meet);
      if (bodyGoesOn) {
        go.acquire();
      }
      return true;
    }

    @Actor
    public void end() {
      rig.work();
      rig.work();
    }

    @Actor
    public void fork() {
      meetBody();
      forked = succeeds(() -> requireNonNull(scope).launch(DIRECT, go::acquire));
    }

    @Arbiter
    public void fate(L_Result result) {
      rig.drain();
      long waiting = rig.scheduler.snapshot().waiting();
      go.release();
      go.release();
      Rigs.ONE_WORKER.finish(rig);
      result.r1 =
          !owner.result().isDone()
              ? "parked for ever"
              : waiting != (forked ? 2 : 0) ? waiting + " waited" : forked ? "kept" : "refused";
    }
  }
}
