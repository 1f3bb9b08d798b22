package duppy.web.shop;

import java.io.PrintWriter;
import java.net.BindException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The command line of {@code ./duppy web}. */
@Command(
    name = "web",
    sortOptions = false,
    sortSynopsis = false,
    description = {
      "Runs a shop on this machine only. /price/ID is urgent.",
      "/report, /report/catalogue, /report/forecast and /report/stocktake are bulk."
    })
public final class Shop implements Callable<Integer> {
  @Option(names = "--port", paramLabel = "N", description = "Default: 8080. 0 takes a free one.")
  private int port = 8080;

  @Option(
      names = "--threads",
      paramLabel = "KIND",
      description = "ranked, virtual or platform. Default: ranked.")
  private Options.Threads threads = Options.Threads.RANKED;

  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      description = "PostgreSQL or H2; the shop adds two tables to it. Default: H2, in memory.")
  private @Nullable String url;

  @Option(
      names = "--query-ms",
      paramLabel = "MS",
      description = "Make each query take at least MS milliseconds, as on a slow database.")
  private int queryMillis;

  @Option(
      names = "--semaphore",
      paramLabel = "N",
      description = "Run N reports at once, and make the rest wait. Default: 0, no semaphore.")
  private int semaphore;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Stop after N seconds. Default: at Ctrl-C.")
  private double seconds = Double.POSITIVE_INFINITY;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this and exit.")
  boolean help;

  private final PrintWriter out;
  private final PrintWriter err;

  private Shop(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  /** Runs the shop. The exit status is 2 for a bad option, and 1 if it cannot start. */
  public static void main(String[] args) {
    // PostgreSQL's driver would log a bad URL, password and all, before it throws.
    LogManager.getLogManager().reset();
    System.exit(
        run(
            new PrintWriter(System.out, true, System.out.charset()),
            new PrintWriter(System.err, true, System.err.charset()),
            args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    Shop shop = new Shop(out, err);
    return new CommandLine(shop)
        .setOut(out)
        .setExpandAtFiles(false)
        .registerConverter(int.class, typed -> number(typed, Integer::valueOf))
        .registerConverter(double.class, typed -> number(typed, Double::valueOf))
        .registerConverter(Options.Threads.class, Shop::threadsNamed)
        .setParameterExceptionHandler((bad, _) -> shop.misuse(bad))
        .execute(args);
  }

  private static <T> T number(String typed, Function<String, T> parse) {
    try {
      return parse.apply(typed.strip());
    } catch (NumberFormatException _) {
      throw new TypeConversionException("'" + typed + "' is not a valid number");
    }
  }

  private static Options.Threads threadsNamed(String typed) {
    try {
      return Options.Threads.valueOf(typed.strip().toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException _) {
      throw new TypeConversionException("'" + typed + "' is not ranked, virtual or platform");
    }
  }

  @Override
  public Integer call() throws InterruptedException {
    Options options;
    try {
      options = options();
    } catch (IllegalArgumentException bad) {
      return misuse(bad);
    }
    try (ConfigurableApplicationContext shop = ShopApplication.start(options)) {
      welcome(options, ShopApplication.portOf(shop));
      Thread.sleep((long) (seconds * 1_000));
      return ExitCode.OK;
    } catch (SQLException failure) {
      complain("Cannot use --db: " + options.database().hideIn("" + failure.getMessage()));
    } catch (RuntimeException failure) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
      complain(
          cause instanceof BindException
              ? "Cannot listen on port %d: %s. Try another --port."
                  .formatted(port, cause.getMessage())
              : "Cannot start: " + cause.getMessage());
    }
    return ExitCode.SOFTWARE;
  }

  private Options options() {
    require(port >= 0 && port <= 65_535, "--port must be from 0 to 65535");
    require(queryMillis >= 0 && queryMillis <= 1_000, "--query-ms must be from 0 to 1000");
    require(semaphore >= 0, "--semaphore must be 0 or more");
    require(seconds >= 0, "--seconds must be 0 or more");
    DatabaseUrl database = url == null ? DatabaseUrl.embedded() : DatabaseUrl.parse(url);
    return new Options(port, threads, database, Duration.ofMillis(queryMillis), semaphore);
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalArgumentException(rule);
    }
  }

  private void welcome(Options options, int boundPort) {
    String where = "http://" + ShopApplication.HOST + ":" + boundPort;
    out.println("Page:    " + where + "/");
    out.println("Urgent:  " + where + "/price/1");
    out.println("Bulk:    " + where + "/report");
    out.println("Health:  " + where + "/actuator/health");
    out.println("Meters:  " + where + "/actuator/prometheus");
    out.println("On " + threads + " threads and " + options.database() + ". Ctrl-C stops it.");
  }

  private int misuse(Exception bad) {
    complain(bad.getMessage() + ". See --help.");
    return ExitCode.USAGE;
  }

  private void complain(String message) {
    err.println("web: " + message.replaceAll("[\\s\\p{Cc}]+", " ").strip());
  }
}
