package duppy.stress.race;

import static java.util.Objects.requireNonNull;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Scheduler;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** The blocking budget is never exceeded, and a slot that comes free is not left unused. */
public final class Slots {
  private Slots() {}

  /** One slot, held by a task that has been handed to an auxiliary thread. */
  abstract static class Held extends Race {
    final Rig rig = Rigs.ONE_WORKER.borrow();
    private final AtomicInteger runs = new AtomicInteger();

    Held() {
      submit();
      rig.work();
    }

    final void submit() {
      rig.scheduler.submit(THREADED, runs::incrementAndGet);
    }

    /** A worker may sleep on only if the second task has been taken. */
    final String verdict(String worker) {
      return worker.equals("asleep") && rig.ready(THREADED) > 0 ? "stranded" : "served";
    }

    final String finish(String verdict) {
      rig.drain();
      if (runs.get() != 2 || rig.slotsInUse() != 0) {
        return runs + " ran, and slots in use: " + rig.slotsInUse();
      }
      Rigs.ONE_WORKER.finish(rig);
      return verdict;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "served", expect = ACCEPTABLE)
  public static class TakeAgainstReturn extends Held {
    /** With a second slot, the take and the return can change the count at once. */
    private final Optional<Scheduler.Reservation> second =
        oneOf(2) == 0 ? Optional.of(rig.scheduler.reserveBlocking()) : Optional.empty();

    private String worker = "";

    @Actor
    public void take() {
      meet();
      submit();
      worker = rig.workOrSleep();
    }

    @Actor
    public void giveBack() {
      meet();
      rig.playAuxiliaries();
      rig.done();
    }

    @Arbiter
    public void served(L_Result result) {
      String verdict = verdict(worker);
      second.ifPresent(Scheduler.Reservation::close);
      result.r1 = finish(verdict);
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "served", expect = ACCEPTABLE)
  public static class TakeAgainstReserve extends Held {
    private Scheduler.@Nullable Reservation reservation;
    private String worker = "";

    @Actor
    public void take() {
      submit();
      meet();
      worker = rig.workOrSleep();
    }

    @Actor
    public void reserve() {
      meet();
      reservation = rig.scheduler.reserveBlocking();
      rig.done();
    }

    @Arbiter
    public void served(L_Result result) {
      String verdict = verdict(worker);
      requireNonNull(reservation).close();
      result.r1 = finish(verdict);
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "One task has the slot, and one waits.")
  public static class TakeAgainstTake extends Race {
    private final Rig rig = Rigs.TWO_WORKERS.borrow();

    public TakeAgainstTake() {
      rig.scheduler.submit(THREADED, () -> {});
      rig.scheduler.submit(THREADED, () -> {});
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
    public void counts(II_Result result) {
      result.r1 = rig.slotsInUse();
      result.r2 = rig.ready(THREADED);
      if (result.r1 == 1 && result.r2 == 1) {
        Rigs.TWO_WORKERS.finish(rig);
      }
    }
  }
}
