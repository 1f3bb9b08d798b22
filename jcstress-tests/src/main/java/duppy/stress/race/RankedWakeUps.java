package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Cancelled;
import duppy.api.Priority;
import duppy.pool.domains.Domains;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A ranked thread that is woken always goes on, at the priority that it has by then. */
public final class RankedWakeUps {
  private static final Priority LATER = Priority.direct(9);

  private RankedWakeUps() {}

  /** The waker also takes the thread's stack, which makes the JDK submit it a second time. */
  @JCStressTest
  @State
  @Outcome(id = "went on at 9", expect = ACCEPTABLE)
  public static class WakeAgainstReschedule extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private volatile boolean woken;
    private String outcome = "lost";
    private final Thread thread = rig.startRanked(DIRECT, this::body);

    private void body() {
      meet();
      rig.scheduler.reschedule(LATER);
      while (!woken) {
        LockSupport.park();
      }
      outcome = "went on at 9";
    }

    @Actor
    public void reschedule() {
      rig.work();
      rig.work();
    }

    @Actor
    public void wake() {
      meetBody();
      Spin.dawdle(10);
      if (oneOf(8) == 0) {
        var _ = thread.getStackTrace();
      }
      woken = true;
      LockSupport.unpark(thread);
    }

    @Arbiter
    public void ended(L_Result result) {
      boolean queuedLater = rig.ready(LATER) > 0;
      boolean alive = thread.isAlive();
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = alive && !queuedLater ? "not queued at 9" : outcome;
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"resumed", "cancelled, still interrupted"},
      expect = ACCEPTABLE)
  public static class WakeAgainstInterrupt extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private @Nullable Runnable resumer;
    private String outcome = "lost";
    private final Thread thread = rig.startRanked(DIRECT, this::body);

    public WakeAgainstInterrupt() {
      rig.work();
    }

    private void body() {
      try {
        rig.scheduler.suspend(DIRECT, given -> resumer = given);
        outcome = "resumed";
      } catch (Cancelled cancelled) {
        outcome = Thread.interrupted() ? "cancelled, still interrupted" : "cancelled, flag lost";
      }
    }

    @Actor
    public void wake() {
      meet();
      rig.work();
      Objects.requireNonNull(resumer).run();
      // An actor is no carrier of the engine's, so the park yields once more before it returns.
      rig.work();
      rig.work();
    }

    @Actor
    public void interrupt() {
      meet();
      // Most of a wake-up lies before the step that races.
      Spin.dawdle(12);
      thread.interrupt();
    }

    @Arbiter
    public void ended(L_Result result) {
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = outcome;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "ended", expect = ACCEPTABLE, desc = "It finished on the JDK's scheduler.")
  public static class WakeAgainstStop extends Race {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Rig rig = Rig.of(Domains.of(1));
    private final Thread thread;

    public WakeAgainstStop() {
      rig.scheduler.start();
      thread = rig.startRanked(eitherQueue(), LockSupport::park);
      rig.work();
    }

    @Actor
    public void wake() {
      rig.slowDownCaller();
      meet();
      LockSupport.unpark(thread);
    }

    @Actor
    public void stop() {
      meet();
      rig.stop();
    }

    @Arbiter
    public void ended(L_Result result) {
      try {
        result.r1 = thread.join(PATIENCE) ? "ended" : "stranded";
      } catch (InterruptedException unexpected) {
        throw new IllegalStateException(unexpected);
      }
    }
  }
}
