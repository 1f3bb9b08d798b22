package duppy.benchmarks.web;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.web.RunningShop.Plan;
import duppy.benchmarks.web.RunningShop.Store;
import java.util.List;

/** Prices from the example shop, while reports overload it. */
public final class WebRow {
  private static final int QUERY_MILLIS = 1;
  private static final int SLOW_QUERY_MILLIS = 10 * QUERY_MILLIS;

  private final Sizes sizes;

  /** Few enough that the shop's band admits them all, so that each contender has the same work. */
  private final int reportClients;

  private WebRow(Sizes sizes) {
    this.sizes = sizes;
    reportClients = sizes.pick(256, 4);
  }

  public static Row of(Sizes sizes) {
    WebRow row = new WebRow(sizes);
    return new Row(
        "web",
        List.of(
            row.saturated(Store.H2, QUERY_MILLIS),
            row.saturated(Store.H2, SLOW_QUERY_MILLIS),
            row.saturated(Store.POSTGRESQL, QUERY_MILLIS),
            row.saturated(Store.POSTGRESQL, SLOW_QUERY_MILLIS),
            row.flooded()));
  }

  private Case saturated(Store store, int queryMillis) {
    return Case.of(
        store.label + ", queries of " + queryMillis + " ms",
        2_500,
        2_500,
        Contender.each(
            List.of(ShopKind.values()),
            kind ->
                new ShopWorkload(
                    new Plan(kind, store, queryMillis, sizes), new Saturation(reportClients))),
        Target.ratio(Metric.URGENT_P99, 0.05, "virtual-threads"),
        Target.rate(Metric.BULK_REQUESTS, 0.95, "virtual-threads"));
  }

  private Case flooded() {
    Plan plan = new Plan(ShopKind.DUPPY, Store.H2, QUERY_MILLIS, sizes);
    return Case.of(
        "five times capacity",
        3_000,
        6_000,
        List.of(
            new Contender(
                Contender.DUPPY, new ShopWorkload(plan, new Flood(new Saturation(reportClients))))),
        Target.limit(Metric.URGENT_REFUSED, 0),
        Target.limit(Metric.HEAP_GROWTH, 1.25));
  }
}
