package duppy.benchmarks.web;

import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Workload;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Starts a shop for its first round, and keeps it for the others. */
final class ShopWorkload implements Workload {
  /** What a round does to the shop. */
  interface Round {
    Sample run(RunningShop shop, Duration length) throws Exception;
  }

  private final RunningShop.Plan plan;
  private final Round round;
  private @Nullable RunningShop shop;

  ShopWorkload(RunningShop.Plan plan, Round round) {
    this.plan = plan;
    this.round = round;
  }

  @Override
  public Sample measure(Duration length) throws Exception {
    if (shop == null) {
      shop = new RunningShop(plan);
    }
    return round.run(shop, length);
  }

  @Override
  public void close() {
    if (shop != null) {
      shop.close();
      shop = null;
    }
  }
}
