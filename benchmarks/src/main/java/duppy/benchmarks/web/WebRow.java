package duppy.benchmarks.web;

import static java.util.Objects.requireNonNull;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.web.Load.Arrivals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Prices from the example shop, while reports overload it. Its targets compare cases with each
 * other, so the report holds them.
 */
public final class WebRow {
  public static final String NAME = "web";

  /** Few enough that none waits long enough to be refused, or for one of Tomcat's threads. */
  public static final int LOOPING_CLIENTS = 36;

  /** What a refused price adds to its latency, since its customer must ask again. */
  public static final Duration REFUSAL_COST = Duration.ofSeconds(1);

  private static final int ROUND_MILLIS = 4_500;

  private final Sizes sizes;
  private final Map<ShopKind, RunningShop> shops = new EnumMap<>(ShopKind.class);
  private final Capacity capacity = new Capacity();

  private WebRow(Database database, Sizes sizes) {
    this.sizes = sizes;
    for (ShopKind kind : ShopKind.values()) {
      shops.put(kind, new RunningShop(kind, database, sizes));
    }
  }

  public static Row of(Sizes sizes) {
    List<Case> cases = new ArrayList<>();
    for (Database database : Database.values()) {
      WebRow row = new WebRow(database, sizes);
      cases.add(row.under(Load.idle(database)));
      // Scheduled last, since its many connections leave the collector more to copy for a while.
      for (Arrivals arrivals : List.of(Arrivals.LOOPING, Arrivals.SCHEDULED)) {
        Load.floods(database, arrivals).forEach(load -> cases.add(row.under(load)));
      }
    }
    return new Row(NAME, cases);
  }

  private Case under(Load load) {
    List<Contender> contenders = new ArrayList<>();
    for (ShopKind kind : ShopKind.values()) {
      if (kind != ShopKind.SEMAPHORE) {
        contenders.add(contender(kind.contender(), kind, load, 0));
        continue;
      }
      // An idle shop never reaches its semaphore, so one size stands for all.
      List<Integer> all = ShopKind.SEMAPHORE_SIZES;
      for (int size : load.routes().isEmpty() ? all.subList(0, 1) : all) {
        contenders.add(contender(ShopKind.semaphoreOf(size), kind, load, size));
      }
    }
    // The idle case is the first, and a shop has stood still while the others warmed up.
    int warmUpMillis = load.routes().isEmpty() ? sizes.pick(ROUND_MILLIS, 0) : 0;
    return Case.of(load.name(), warmUpMillis, ROUND_MILLIS, contenders);
  }

  private Contender contender(String name, ShopKind kind, Load load, int permits) {
    return new Contender(
        name, new ShopWorkload(requireNonNull(shops.get(kind)), load, permits, capacity, sizes));
  }
}
