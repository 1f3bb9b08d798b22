package duppy.examples.ivar;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import duppy.api.ivar.Schedule;
import java.util.concurrent.Executor;

/** A loop written as a recursive bind, which runs in constant memory on any executor. */
public final class TickLoop {
  private TickLoop() {}

  /**
   * Adds the numbers from 1 to {@code n} to {@code total}, and lets other jobs run between them.
   */
  static IVar<Long> sum(Executor executor, long n, long total) {
    if (n == 0) {
      return IVar.of(total);
    }
    IVar<Long> next = IVar.on(executor);
    executor.execute(() -> next.fill(n));
    return next.bind(number -> sum(executor, n - 1, total + number));
  }

  static long sumOnThisThread(long n) {
    return Schedule.run(schedule -> sum(schedule, n, 0));
  }

  static long sumOnThePool(Scheduler<Priority> scheduler, long n) {
    return sum(scheduler.executor(Priority.immediate()), n, 0).join();
  }

  /** Prints the sum of the first million numbers, twice. */
  public static void main(String[] arguments) {
    System.out.println("On a Schedule: " + sumOnThisThread(1_000_000));
    try (Scheduler<Priority> scheduler = Scheduler.standard().build()) {
      scheduler.start();
      System.out.println("On the pool:   " + sumOnThePool(scheduler, 1_000_000));
    }
  }
}
