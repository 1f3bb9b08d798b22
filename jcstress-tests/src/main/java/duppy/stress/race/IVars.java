package duppy.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import duppy.api.ivar.IVar;
import duppy.stress.rig.Race;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZI_Result;
import org.openjdk.jcstress.infra.results.ZZI_Result;

/** A cell takes one outcome, and gives it once to every waiter, also through a link. */
public final class IVars {
  private IVars() {}

  private static IVar<Integer> cell() {
    return IVar.on(Runnable::run);
  }

  @JCStressTest
  @State
  @Outcome(
      id = {"true, false, 1", "false, true, 2"},
      expect = ACCEPTABLE,
      desc = "One fill won, and the callback had its value once.")
  public static class FillAgainstFill extends Race {
    private final IVar<Integer> cell = cell();
    private final AtomicInteger sum = new AtomicInteger();

    public FillAgainstFill() {
      cell.addCallback(sum::addAndGet);
    }

    @Actor
    public void first(ZZI_Result result) {
      meet();
      result.r1 = succeeds(() -> cell.fill(1));
    }

    @Actor
    public void second(ZZI_Result result) {
      meet();
      result.r2 = succeeds(() -> cell.fill(2));
    }

    @Arbiter
    public void told(ZZI_Result result) {
      result.r3 = sum.get();
    }
  }

  /** A cell that has, in half of the samples, a waiter already: the two cases are separate code. */
  abstract static class Counted extends Race {
    final IVar<Integer> cell = cell();
    final AtomicInteger waiting = new AtomicInteger();

    Counted() {
      maybeWaitOn(cell);
    }

    final void maybeWaitOn(IVar<Integer> awaited) {
      if (oneOf(2) == 0) {
        waiting.incrementAndGet();
        awaited.addCallback(_ -> waiting.decrementAndGet());
      }
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "Every callback ran once.")
  public static class FillAgainstCallback extends Counted {
    @Actor
    public void fill() {
      meet();
      cell.fill(1);
    }

    @Actor
    public void addCallback() {
      waiting.incrementAndGet();
      meet();
      cell.addCallback(_ -> waiting.decrementAndGet());
    }

    @Arbiter
    public void waiting(I_Result result) {
      result.r1 = waiting.get();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, 0", expect = ACCEPTABLE, desc = "The bind is done; every callback ran once.")
  public static class FillAgainstLink extends Counted {
    private final IVar<Integer> gate = cell();
    private final IVar<Integer> bound =
        gate.bind(_ -> {
          meet();
          return cell;
        });

    public FillAgainstLink() {
      maybeWaitOn(bound);
    }

    @Actor
    public void fill() {
      meet();
      cell.fill(1);
    }

    @Actor
    public void link() {
      gate.fill(0);
    }

    @Arbiter
    public void waiting(ZI_Result result) {
      result.r1 = bound.isDone() && cell.isDone();
      result.r2 = waiting.get();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "Both results failed.")
  public static class OppositeLinks extends Race {
    private final List<IVar<Integer>> gates = List.of(cell(), cell());
    private final List<IVar<Integer>> results = new ArrayList<>();
    private final AtomicInteger failed = new AtomicInteger();

    public OppositeLinks() {
      for (int side = 0; side < 2; side++) {
        int other = 1 - side;
        results.add(
            gates
                .get(side)
                .bind(_ -> {
                  meet();
                  return results.get(other);
                }));
        results.get(side).addCallback(_ -> {}, _ -> failed.incrementAndGet());
      }
    }

    @Actor
    public void first() {
      gates.get(0).fill(0);
    }

    @Actor
    public void second() {
      gates.get(1).fill(0);
    }

    @Arbiter
    public void failed(I_Result result) {
      result.r1 = failed.get();
    }
  }
}
