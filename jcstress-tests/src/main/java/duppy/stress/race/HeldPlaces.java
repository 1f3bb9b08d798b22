package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import duppy.stress.rig.Spin;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A worker has one carrier, and no place stays held once its holder has gone on. */
public final class HeldPlaces {
  private static final Duration LONG_STRETCH = Duration.ofMillis(3);

  private HeldPlaces() {}

  @JCStressTest
  @State
  @Outcome(
      id = {"handed on", "kept its worker"},
      expect = ACCEPTABLE)
  public static class HandOnAgainstEndOfStretch extends Race {

    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private boolean lost;
    private boolean taken;

    public HandOnAgainstEndOfStretch() {
      rig.startRanked(
          DIRECT,
          () -> {
            rig.advance(LONG_STRETCH);
            meet();
            Spin.dawdle(12);
          });
    }

    @Actor
    public void run() {
      lost = rig.workUntilHandedOn();
    }

    @Actor
    public void takeOver() {
      meetBody();
      taken = rig.takeOver();
    }

    @Arbiter
    public void ended(L_Result result) {
      if (rig.holdsPlace() || lost != taken) {
        result.r1 = lost == taken ? "its place is still held" : "two carriers, or none";
        return;
      }
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = taken ? "handed on" : "kept its worker";
    }
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"taken back", "stays handed on"},
      expect = ACCEPTABLE)
  public static class TakeBackAgainstWakeUp extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private volatile boolean taken;
    private boolean formerLost;
    private boolean successorLost;

    public TakeBackAgainstWakeUp() {
      rig.startRanked(
          DIRECT,
          () -> {
            rig.advance(LONG_STRETCH);
            taken = rig.takeOver();
            meet();
            Spin.dawdle(14);
          });
    }

    @Actor
    public void endStretch() {
      formerLost = rig.workUntilHandedOn();
    }

    @Actor
    public void napAndWake() {
      meetBody();
      rig.slowDownCaller();
      successorLost = rig.workUntilHandedOn();
    }

    @Arbiter
    public void ended(L_Result result) {
      if (!taken || rig.holdsPlace() || formerLost == successorLost) {
        result.r1 = formerLost == successorLost ? "two carriers, or none" : "its place is wrong";
        return;
      }
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = successorLost ? "taken back" : "stays handed on";
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "got the lock", expect = ACCEPTABLE)
  public static class LockWakeUpAgainstKeeping extends Race {
    private final Rig rig = Rigs.ONE_WORKER.borrow();
    private final Lock lock = new StampedLock().asWriteLock();
    private final boolean wasFree = lock.tryLock();
    private final Thread waiter = rig.startRanked(DIRECT, lock::lock);

    @Actor
    public void waitForLock() {
      rig.slowDownCaller();
      rig.work();
    }

    @Actor
    public void unlock() {
      Spin.until(() -> waiter.getState() == Thread.State.WAITING);
      Spin.dawdle(10);
      lock.unlock();
    }

    @Arbiter
    public void ended(L_Result result) {
      if (rig.holdsPlace()) {
        result.r1 = "its place is still kept";
        return;
      }
      Rigs.ONE_WORKER.finish(rig);
      result.r1 = wasFree && !waiter.isAlive() ? "got the lock" : "stranded";
    }
  }
}
