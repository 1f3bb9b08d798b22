package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Pool;
import duppy.pool.threads.Threads;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** On the threads pool, bodies never overlap, and each sees what the one before it wrote. */
@JCStressTest
@State
@Outcome(id = "2", expect = ACCEPTABLE)
public class Turn extends Race {
  private static final Rigs RIGS =
      new Rigs(() -> Rig.of(Threads.of(List.of(Pool.acceptAll(), Pool.acceptAll()))));

  private final Rig rig = RIGS.borrow();
  private int count;

  public Turn() {
    rig.scheduler.submit(DIRECT, this::increment);
    rig.scheduler.submit(THREADED, this::increment);
  }

  private void increment() {
    int before = count;
    Spin.dawdle(8);
    count = before + 1;
  }

  @Actor
  public void first() {
    meet();
    rig.work(0);
  }

  @Actor
  public void second() {
    meet();
    rig.work(1);
  }

  @Arbiter
  public void count(I_Result result) {
    RIGS.finish(rig);
    result.r1 = count;
  }
}
