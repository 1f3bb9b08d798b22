package duppy.benchmarks.jdbc;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A ranked data source beside the bare HikariCP that it stands in front of. */
public final class JdbcRow {
  private static final String BARE = "bare-pool";
  private static final String IDLE = "idle";

  private JdbcRow() {}

  public static Row of(Sizes sizes) {
    return new Row(
        "jdbc", List.of(longTransactions(sizes), shortTransactions(sizes), borrow(sizes)));
  }

  private static Case longTransactions(Sizes sizes) {
    Duration length = Duration.ofMillis(sizes.pick(100, 2));
    int clients = sizes.pick(64, 12);
    double allowedRate = (Database.CONNECTIONS - Database.RESERVE) * 1e3 / length.toMillis();
    return Case.of(
        "transactions of 100 ms, reserve of 2",
        1_500,
        3_000,
        List.of(
            new Contender(Contender.DUPPY, new Transactions(Front.RESERVING, clients, length)),
            new Contender(IDLE, new Transactions(Front.RESERVING, 0, length)),
            new Contender("duppy-no-reserve", new Transactions(Front.RANKED, clients, length)),
            new Contender(BARE, new Transactions(Front.BARE, clients, length))),
        Target.ratio(Metric.URGENT_P99, 1.5, IDLE),
        Target.floor(Metric.BULK_REQUESTS, 0.97 * allowedRate));
  }

  /** Shows what it costs that a return is looked for, and not told. */
  private static Case shortTransactions(Sizes sizes) {
    Duration length = Duration.ofMillis(1);
    int clients = sizes.pick(64, 12);
    return Case.of(
        "transactions of 1 ms, no reserve",
        1_500,
        1_000,
        List.of(
            new Contender(Contender.DUPPY, new Transactions(Front.RANKED, clients, length)),
            new Contender(BARE, new Transactions(Front.BARE, clients, length))));
  }

  private static Case borrow(Sizes sizes) {
    int operations = sizes.pick(100_000, 100);
    return Case.brief(
        "borrow and return",
        List.of(
            new Contender(Contender.DUPPY, borrow(Front.RESERVING, operations)),
            new Contender(BARE, borrow(Front.BARE, operations))),
        Target.excess(Metric.TIME, 1_000, BARE));
  }

  private static Jmh borrow(Front front, int operations) {
    return new Jmh(BorrowJmh.class, "borrowAndReturn", operations, Map.of("front", front));
  }
}
