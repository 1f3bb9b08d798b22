package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import duppy.stress.rig.Race;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** A race that is known to be there. A run that does not catch it proves nothing. */
@JCStressTest
@State
@Outcome(id = "2", expect = ACCEPTABLE)
@Outcome(id = "1", expect = FORBIDDEN, desc = "An update was lost.")
public class Control extends Race {
  private int count;

  @Actor
  public void first() {
    meet();
    count++;
  }

  @Actor
  public void second() {
    meet();
    count++;
  }

  @Arbiter
  public void count(I_Result result) {
    result.r1 = count;
  }
}
