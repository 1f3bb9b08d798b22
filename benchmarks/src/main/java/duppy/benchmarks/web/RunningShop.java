package duppy.benchmarks.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Verify;
import duppy.web.rig.Postgres;
import duppy.web.rig.ShopProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The shop's JVM and its database, kept from round to round so that they stay warm. */
final class RunningShop implements AutoCloseable {
  private static final int PRICES_PER_SECOND = 200;
  private static final int PRODUCTS = 1_000;
  private static final Pattern TOTAL_BYTES = Pattern.compile("Total +\\d+ +(\\d+)");

  /**
   * On two busy cores the optimising compiler works on Spring for longer than a case lasts, and
   * each round would measure how far it had got.
   */
  private static final String FIRST_COMPILER_ONLY = "-XX:TieredStopAtLevel=1";

  /** The shop's database. */
  enum Store {
    H2("H2"),
    POSTGRESQL("PostgreSQL");

    final String label;

    Store(String label) {
      this.label = label;
    }
  }

  /** What to start. */
  record Plan(ShopKind kind, Store store, int queryMillis, Sizes sizes) {}

  private final @Nullable Postgres postgres;
  private final ShopProcess shop;

  /** Platform threads, so that no urgent client queues behind the bulk ones. */
  private final ExecutorService urgentClients = Executors.newCachedThreadPool();

  RunningShop(Plan plan) throws IOException {
    postgres = plan.store == Store.POSTGRESQL ? Postgres.create() : null;
    List<String> options = new ArrayList<>(plan.kind.options);
    options.add("--query-ms=" + plan.queryMillis);
    if (postgres != null) {
      options.addAll(List.of("--db", postgres.url()));
    }
    List<String> flags = new ArrayList<>(plan.sizes.smoke() ? List.of() : Jvm.MEMORY);
    flags.add(FIRST_COMPILER_ONLY);
    flags.addAll(Jvm.inherited().extraFlags());
    shop = ShopProcess.start(flags, options, System.err::println);
  }

  URI report() {
    return shop.uri("/report");
  }

  /** Times those within {@code length} after {@code settling}, and goes on while it is told to. */
  FixedRate askPrices(Duration settling, Duration length, BooleanSupplier goOn)
      throws InterruptedException, ExecutionException {
    long first = pricesIn(settling);
    long end = first + Math.max(1, pricesIn(length));
    return FixedRate.send(
        urgentClients,
        PRICES_PER_SECOND,
        i -> shop.uri("/price/" + (1 + i % PRODUCTS)),
        i -> i < end || goOn.getAsBoolean(),
        i -> i >= first && i < end);
  }

  private static long pricesIn(Duration time) {
    return time.toMillis() * PRICES_PER_SECOND / 1_000;
  }

  /** Pauses the shop for a full collection. */
  double liveHeapMegabytes() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process histogram =
        new ProcessBuilder(jcmd, "" + shop.process().pid(), "GC.class_histogram")
            .redirectErrorStream(true)
            .start();
    String output = histogram.inputReader(UTF_8).readAllAsString();
    Matcher total = TOTAL_BYTES.matcher(output);
    Verify.that(total.find(), "jcmd failed: " + output);
    return Long.parseLong(total.group(1)) / 1e6;
  }

  @Override
  public void close() {
    try (Postgres _ = postgres;
        ShopProcess _ = shop) {
      urgentClients.shutdownNow();
    }
  }
}
