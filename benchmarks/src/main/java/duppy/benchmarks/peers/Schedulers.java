package duppy.benchmarks.peers;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.harness.Verify;
import java.util.List;

/** Duppy, set up as a user would: with the defaults, but for the number of workers. */
public final class Schedulers {
  private static final String ENGINE = "duppy.engine";

  private Schedulers() {}

  public static Scheduler<Priority> mounted(int workers) {
    return start(builder(workers), "mounted");
  }

  public static Scheduler<Priority> banded(int workers, Band... bands) {
    Scheduler.Builder<Priority> builder = builder(workers);
    List.of(bands).forEach(builder::band);
    return start(builder, "mounted");
  }

  /** One worker for each of the ranges of ranks, such as {@code 0-7,8-63}. */
  public static Scheduler<Priority> selective(String ranges) {
    return start(Scheduler.standard().pool("selective-domains:" + ranges), "mounted");
  }

  public static Scheduler<Priority> portable(int workers) {
    VirtualThreads.useCarriers(workers);
    return start(builder(workers), "portable");
  }

  public static Scheduler<Priority> unsampled(int workers) {
    return start(builder(workers).sampleLateness(false), "mounted");
  }

  private static Scheduler.Builder<Priority> builder(int workers) {
    return Scheduler.standard().pool("domains:" + workers);
  }

  private static Scheduler<Priority> start(Scheduler.Builder<Priority> builder, String engine) {
    System.setProperty(ENGINE, engine);
    try {
      Scheduler<Priority> scheduler = builder.build();
      Verify.that(
          scheduler.snapshot().engine().equals(engine),
          "The engine is not the " + engine + " one.");
      scheduler.start();
      return scheduler;
    } finally {
      System.clearProperty(ENGINE);
    }
  }
}
