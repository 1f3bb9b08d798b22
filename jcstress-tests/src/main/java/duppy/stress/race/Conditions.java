package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Computation;
import duppy.api.Condition;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import java.util.concurrent.atomic.AtomicBoolean;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A signal is never lost. */
public final class Conditions {
  private Conditions() {}

  @JCStressTest
  @State
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The waiter went on.")
  public static class SignalAgainstWait extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private final Condition condition = rig.scheduler.condition();
    private volatile boolean ready;
    private final Computation<Boolean> waiter =
        rig.scheduler.spawn(
            DIRECT,
            () -> {
              meet();
              condition.await(this::isReady);
              return true;
            });

    /** Lingers after its look, which is where a signal could fall. */
    private boolean isReady() {
      boolean seen = ready;
      Spin.dawdle(8);
      return seen;
    }

    @Actor
    public void await() {
      rig.work();
    }

    @Actor
    public void signal() {
      meetBody();
      ready = true;
      condition.signal();
    }

    @Arbiter
    public void ended(Z_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = waiter.result().isDone();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The second waiter had the signal.")
  public static class SignalAgainstCancel extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private final Condition condition = rig.scheduler.condition();
    private final AtomicBoolean token = new AtomicBoolean();
    private final Computation<Boolean> first = park();
    private final Computation<Boolean> second = park();

    private Computation<Boolean> park() {
      Computation<Boolean> waiter =
          rig.scheduler.spawn(
              DIRECT,
              () -> {
                condition.await(() -> token.getAndSet(false));
                return true;
              });
      rig.work();
      return waiter;
    }

    @Actor
    public void signal() {
      token.set(true);
      meet();
      condition.signal();
    }

    @Actor
    public void cancel() {
      meet();
      first.cancel();
    }

    @Arbiter
    public void passedOn(Z_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = second.result().isDone();
    }
  }
}
