package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.sync.Gate;
import duppy.pool.domains.Domains;
import duppy.stress.rig.Leftovers;
import duppy.stress.rig.Race;
import duppy.stress.rig.Rig;
import duppy.stress.rig.Rigs;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** Any thread may close a ticket. Its place is given back once, and its owner is counted once. */
public final class Tickets {
  private static final Priority GATED = Priority.direct(5);
  private static final Priority LATER = Priority.direct(9);
  private static final Rigs BANDED =
      new Rigs(() ->
          Rig.of(
              Domains.of(1), Band.ranks(0, 0), Band.ranks(5, 5).maxPending(1), Band.ranks(9, 9)));

  private Tickets() {}

  /** A computation of one band has the only place of another, and has parked. */
  abstract static class Owned extends Race {
    final Rig rig = BANDED.borrow();
    final Gate gate = Gate.of(rig.scheduler, GATED);
    private Gate.@Nullable Ticket ticket;
    private @Nullable Runnable resumer;

    Owned() {
      rig.scheduler.launch(
          DIRECT,
          () -> {
            ticket = gate.enter("owner");
            rig.scheduler.suspend(GATED, given -> resumer = given);
            goOn();
          });
      rig.drain();
    }

    /** What the owner does when it is resumed. */
    abstract void goOn();

    void resume() {
      Objects.requireNonNull(resumer).run();
    }

    void close() {
      Objects.requireNonNull(ticket).close();
    }

    String finish(String outcome) {
      rig.drain();
      String checked = Leftovers.orElse(rig.scheduler.snapshot(), outcome);
      BANDED.finish(rig);
      return checked;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1 of 2 jobs went in", expect = ACCEPTABLE)
  public static class CloseAgainstClose extends Owned {
    private final Queue<Gate.Ticket> ofJobs = new ConcurrentLinkedQueue<>();

    public CloseAgainstClose() {
      rig.scheduler.launch(DIRECT, () -> ofJobs.add(gate.enterWhenFree("job")));
      rig.scheduler.launch(DIRECT, () -> ofJobs.add(gate.enterWhenFree("job")));
      rig.drain();
    }

    @Override
    void goOn() {}

    @Actor
    public void first() {
      meet();
      close();
    }

    @Actor
    public void second() {
      meet();
      close();
    }

    @Arbiter
    public void places(L_Result result) {
      resume();
      rig.drain();
      int wentIn = ofJobs.size();
      for (Gate.Ticket each; (each = ofJobs.poll()) != null; rig.drain()) {
        each.close();
      }
      result.r1 = finish(wentIn + " of 2 jobs went in");
    }
  }

  /** A priority that is set inside a ticket ends with it. */
  @JCStressTest
  @State
  @Outcome(id = "at 0", expect = ACCEPTABLE, desc = "The reschedule came first.")
  @Outcome(id = "at 9", expect = ACCEPTABLE, desc = "The close came first.")
  public static class CloseAgainstReschedule extends Owned {
    private String outcome = "lost";

    @Override
    void goOn() {
      meet();
      rig.scheduler.reschedule(LATER);
      outcome = "at " + rig.scheduler.currentPriority().orElseThrow().rank();
    }

    @Actor
    public void owner() {
      resume();
      rig.work();
    }

    @Actor
    public void other() {
      meetBody();
      close();
    }

    @Arbiter
    public void counts(L_Result result) {
      rig.drain();
      result.r1 = finish(outcome);
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "counted out", expect = ACCEPTABLE)
  public static class CloseAgainstEnd extends Owned {
    @Override
    void goOn() {
      meet();
    }

    @Actor
    public void owner() {
      resume();
      rig.work();
    }

    @Actor
    public void other() {
      meetBody();
      close();
    }

    @Arbiter
    public void counts(L_Result result) {
      result.r1 = finish("counted out");
    }
  }
}
