package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Priority;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** No work is left unseen because it came while a worker was looking away. */
public final class Sleeping {
  private Sleeping() {}

  abstract static class AgainstSleep extends Race {
    final Rig rig = Rigs.ONE_WORKER.borrow();
    private String worker = "";
    private int runs;

    void add(Priority priority, Duration delay) {
      meet();
      rig.scheduler.schedule(priority, delay, () -> runs++);
      rig.done();
    }

    void goToSleep() {
      meet();
      worker = rig.workOrSleep();
    }

    String finish() {
      rig.advance(DELAY);
      Rigs.ONE_WORKER.finish(rig);
      return runs == 1 ? worker : "ran " + runs + " times";
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"awake", "woken"},
      expect = ACCEPTABLE)
  public static class ImmediateAgainstSleep extends AgainstSleep {
    @Actor
    public void submit() {
      add(Priority.immediate(), Duration.ZERO);
    }

    @Actor
    public void sleep() {
      goToSleep();
    }

    @Arbiter
    public void worker(L_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"awake", "woken"},
      expect = ACCEPTABLE)
  public static class DirectAgainstSleep extends AgainstSleep {
    @Actor
    public void submit() {
      add(DIRECT, Duration.ZERO);
    }

    @Actor
    public void sleep() {
      goToSleep();
    }

    @Arbiter
    public void worker(L_Result result) {
      result.r1 = finish();
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"awake", "timed", "woken"},
      expect = ACCEPTABLE)
  public static class TimerAgainstSleep extends AgainstSleep {
    @Actor
    public void schedule() {
      add(DIRECT, DELAY);
    }

    @Actor
    public void sleep() {
      goToSleep();
    }

    @Arbiter
    public void worker(L_Result result) {
      result.r1 = finish();
    }
  }

  /** An expiry works out the next deadline anew, and must not miss a timer that is being set. */
  @JCStressTest
  @State
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "Both timers fired.")
  public static class TimerAgainstExpiry extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int runs;

    public TimerAgainstExpiry() {
      rig.scheduler.schedule(DIRECT, DELAY, () -> runs++);
      rig.advance(DELAY);
    }

    @Actor
    public void schedule() {
      meet();
      rig.scheduler.schedule(DIRECT, DELAY, () -> runs++);
    }

    @Actor
    public void expire() {
      meet();
      rig.expireTimers();
    }

    @Arbiter
    public void runs(I_Result result) {
      rig.advance(DELAY);
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = runs;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "12", expect = ACCEPTABLE, desc = "Each ran once, in its submitter's order.")
  public static class SubmitAgainstBatch extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int order;

    public SubmitAgainstBatch() {
      rig.scheduler.submit(Priority.immediate(), () -> order = order * 10 + 1);
    }

    @Actor
    public void submit() {
      meet();
      rig.scheduler.submit(Priority.immediate(), () -> order = order * 10 + 2);
    }

    @Actor
    public void takeBatch() {
      meet();
      rig.work();
    }

    @Arbiter
    public void order(I_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = order;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "Both tasks ran.")
  public static class TwoSubmitters extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private int runs;

    @Actor
    public void first() {
      submit();
    }

    @Actor
    public void second() {
      submit();
    }

    private void submit() {
      meet();
      rig.scheduler.submit(Priority.immediate(), () -> runs++);
    }

    @Arbiter
    public void runs(I_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = runs;
    }
  }
}
