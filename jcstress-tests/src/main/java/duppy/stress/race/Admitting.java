package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Band;
import duppy.pool.domains.Domains;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.util.concurrent.RejectedExecutionException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** The last place in a band goes to exactly one of two submitters. */
@JCStressTest
@State
@Outcome(
    id = {"true, false, 1", "false, true, 1"},
    expect = ACCEPTABLE)
public class Admitting extends Race {
  private static final Rigs ONE_PLACE =
      new Rigs(() -> Rig.of(Domains.of(1), Band.ranks(0, 0).maxPending(1)));

  private final Rig rig = ONE_PLACE.borrow();

  private boolean isAdmitted() {
    meet();
    try {
      rig.scheduler.submit(DIRECT, () -> {});
      return true;
    } catch (RejectedExecutionException refused) {
      return false;
    }
  }

  @Actor
  public void first(ZZI_Result result) {
    result.r1 = isAdmitted();
  }

  @Actor
  public void second(ZZI_Result result) {
    result.r2 = isAdmitted();
  }

  @Arbiter
  public void ready(ZZI_Result result) {
    result.r3 = rig.ready(DIRECT);
    ONE_PLACE.finish(rig);
  }
}
