package duppy.servlet;

import duppy.api.Scheduler;
import duppy.api.Snapshot.GateCount;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;

/** Waits for states that nothing announces. The test's timeout ends a wait that is in vain. */
public final class Conditions {
  private Conditions() {}

  public static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new AssertionError("What the test waits for did not come.");
      }
      LockSupport.parkNanos(500_000);
    }
  }

  public static long atGates(Scheduler<?> scheduler, ToLongFunction<GateCount> figure) {
    return scheduler.snapshot().gates().stream().mapToLong(figure).sum();
  }

  public static void awaitInside(Scheduler<?> scheduler, int count) {
    await(() -> atGates(scheduler, GateCount::inside) == count);
  }

  public static void awaitWaiting(Scheduler<?> scheduler, int count) {
    await(() -> atGates(scheduler, GateCount::waiting) == count);
  }
}
