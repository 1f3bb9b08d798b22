package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.sync.Serial;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** The tasks of a serial executor all run, one at a time and in order. */
public final class Serials {
  private Serials() {}

  /** The second task comes as the first ends, and its caller then plays the other worker. */
  @JCStressTest
  @State
  @Outcome(id = "12", expect = ACCEPTABLE)
  public static class ExecuteAgainstFinish extends Race {
    private final Rig rig = Rigs.TWO_WORKERS.borrow();
    private final Serial serial = Serial.of(rig.scheduler, DIRECT);

    /** Only the executor orders the tasks' writes. */
    private int digits;

    public ExecuteAgainstFinish() {
      serial.execute(() -> {
        meet();
        append(1);
      });
    }

    private void append(int digit) {
      int before = digits;
      Spin.dawdle(9);
      digits = 10 * before + digit;
    }

    @Actor
    public void finish() {
      rig.work(0);
    }

    @Actor
    public void execute() {
      meetBody();
      serial.execute(() -> append(2));
      rig.work(1);
    }

    @Arbiter
    public void ended(L_Result result) {
      Rigs.TWO_WORKERS.finish(rig);
      result.r1 = digits;
    }
  }
}
