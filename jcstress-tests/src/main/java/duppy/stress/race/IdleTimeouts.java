package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.internal.timer.LazyTimer;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.timer.TimerSetter;
import duppy.stress.rig.Race;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A reader's idle timeout is not lost when its timer fires just as the next wait begins. */
public final class IdleTimeouts {
  private IdleTimeouts() {}

  @JCStressTest
  @State
  @Outcome(
      id = {"timed", "expired"},
      expect = ACCEPTABLE)
  public static class NextWaitAgainstTimer extends Race implements TimerSetter {
    private final Map<Timer, Long> pending = new ConcurrentHashMap<>();
    private volatile boolean expiredInSecondWait;
    private volatile boolean inSecondWait;
    private final LazyTimer timer = new LazyTimer(this, () -> expiredInSecondWait = inSecondWait);
    private final Timer due;

    /** The wait before had a later deadline, or none. */
    public NextWaitAgainstTimer() {
      timer.set(10, 0, 0);
      timer.set(oneOf(2) == 0 ? Long.MAX_VALUE : 50, 0, 0);
      due = pending.keySet().iterator().next();
      pending.clear();
    }

    @Actor
    public void waitAgain() {
      meet();
      inSecondWait = true;
      timer.set(20, 10, 0);
    }

    @Actor
    public void fire() {
      meet();
      due.fire(10);
    }

    @Arbiter
    public void timeout(L_Result result) {
      result.r1 =
          pending.size() > 1
              ? "two timers"
              : pending.containsValue(20L) ? "timed" : expiredInSecondWait ? "expired" : "lost";
    }

    @Override
    public void setTimer(Timer set, long deadlineNanos, long nowNanos) {
      pending.put(set, deadlineNanos);
    }

    @Override
    public boolean cancelTimer(Timer set) {
      return pending.remove(set) != null;
    }
  }
}
