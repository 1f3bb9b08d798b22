package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Computation;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A permit or a mutex that is released as its waiter gives up ends up with exactly one owner. */
public final class HandOvers {
  private HandOvers() {}

  /** A computation waits, for a permit or for a mutex that another computation holds. */
  abstract static class Waiting extends Race {
    final Rig rig = Rigs.ONE_WORKER.borrow();
    final Computation<?> waiter;

    private final boolean isMutex = oneOf(2) == 0;
    private final Permits permits = Permits.of(rig.scheduler, 0);
    private final Mutex mutex = Mutex.of(rig.scheduler);
    private boolean acquired;

    Waiting() {
      if (isMutex) {
        rig.scheduler.spawn(DIRECT, this::hold);
        rig.work();
      }
      waiter =
          rig.scheduler.spawn(
              DIRECT,
              () -> acquired = isMutex ? mutex.tryAcquire(DELAY) : permits.tryAcquire(DELAY));
      rig.work();
    }

    private boolean hold() {
      mutex.acquire();
      permits.acquire();
      meet();
      mutex.release();
      return true;
    }

    void release() {
      if (!isMutex) {
        meet();
      }
      permits.release();
      if (isMutex) {
        rig.work();
      }
    }

    String owners() {
      Rigs.ONE_WORKER.finish(rig);
      boolean free = isMutex ? mutex.tryAcquire() : permits.tryAcquire();
      return acquired == free ? (free ? "doubled" : "lost") : acquired ? "acquired" : "free";
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"acquired", "free"},
      expect = ACCEPTABLE)
  public static class ReleaseAgainstTimeout extends Waiting {
    @Actor
    public void first() {
      release();
    }

    @Actor
    public void timeOut() {
      meetBody();
      rig.advance(DELAY);
      rig.expireTimers();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = owners();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "free", expect = ACCEPTABLE, desc = "The cancel came before the waiter ran.")
  public static class ReleaseAgainstCancel extends Waiting {
    @Actor
    public void first() {
      release();
    }

    @Actor
    public void cancel() {
      meetBody();
      waiter.cancel();
    }

    @Arbiter
    public void ended(L_Result result) {
      result.r1 = owners();
    }
  }
}
