package duppy.api.ivar;

import static org.junit.jupiter.api.Assertions.assertEquals;

import duppy.api.internal.ivar.Cell;
import duppy.api.internal.ivar.Subscription;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Test;

/**
 * Explores interleavings of three threads, and checks each against some sequential order. It does
 * without AssertJ, whose objects throw when Lincheck calls their {@code equals}.
 */
public class IVarLincheckTest {
  @Test
  void fillsCallbacksCancelsAndALinkAreLinearizable() {
    options().iterations(12).actorsPerThread(2).check(LinkedPair.class);
  }

  @Test
  void aRingOfLinksFailsAllItsCells() {
    options().iterations(4).actorsPerThread(2).check(Ring.class);
  }

  private static ModelCheckingOptions options() {
    return new ModelCheckingOptions()
        .threads(3)
        .actorsBefore(0)
        .actorsAfter(1)
        .invocationsPerIteration(150);
  }

  /** A cell, and the result of a bind whose function returns that cell once its gate opens. */
  public static class LinkedPair {
    private final IVar<Integer> gate = IVar.on(Runnable::run);
    private final Cell<Integer> inner = Cell.writable(Runnable::run);
    private final IVar<Integer> outer = gate.bind(_ -> inner);
    private final AtomicInteger innerWaiters = new AtomicInteger(1);
    private final AtomicInteger outerWaiters = new AtomicInteger();
    private final Subscription subscription = inner.subscribe(innerWaiters::decrementAndGet);

    @Operation
    public boolean fill(int value) {
      try {
        inner.fill(value);
        return true;
      } catch (IllegalStateException second) {
        return false;
      }
    }

    @Operation(runOnce = true)
    public void link() {
      gate.fill(0);
    }

    @Operation
    public boolean cancel() {
      boolean removed = subscription.cancel();
      innerWaiters.addAndGet(removed ? -1 : 0);
      return removed;
    }

    @Operation
    public void addCallbacks() {
      innerWaiters.incrementAndGet();
      inner.addCallback(_ -> innerWaiters.decrementAndGet());
      outerWaiters.incrementAndGet();
      outer.addCallback(_ -> outerWaiters.decrementAndGet());
    }

    @Operation
    public Integer readOuter() {
      return outer.isDone() ? outer.join() : null;
    }

    @Validate
    public void everyWaiterOfADoneCellRanOnce() {
      assertEquals(gate.isDone() && inner.isDone(), outer.isDone());
      if (inner.isDone()) {
        assertEquals(0, innerWaiters.get());
      }
      if (outer.isDone()) {
        assertEquals(0, outerWaiters.get());
      }
    }
  }

  /** Three binds, each of which returns the result of the next. */
  public static class Ring {
    private final IVar<Integer> firstGate = IVar.on(Runnable::run);
    private final IVar<Integer> secondGate = IVar.on(Runnable::run);
    private final IVar<Integer> thirdGate = IVar.on(Runnable::run);
    private final IVar<Integer> first = firstGate.bind(_ -> this.second());
    private final IVar<Integer> third = thirdGate.bind(_ -> first);
    private final IVar<Integer> second = secondGate.bind(_ -> third);

    private IVar<Integer> second() {
      return second;
    }

    @Operation(runOnce = true)
    public void linkFirst() {
      firstGate.fill(0);
    }

    @Operation(runOnce = true)
    public void linkSecond() {
      secondGate.fill(0);
    }

    @Operation(runOnce = true)
    public void linkThird() {
      thirdGate.fill(0);
    }

    @Operation
    public boolean isDone() {
      return first.isDone();
    }

    @Validate
    public void allFailOnceTheRingCloses() {
      boolean closed = firstGate.isDone() && secondGate.isDone() && thirdGate.isDone();
      assertEquals(closed, first.isDone());
      assertEquals(closed, second.isDone());
      assertEquals(closed, third.isDone());
    }
  }
}
