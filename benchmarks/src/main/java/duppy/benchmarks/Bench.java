package duppy.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.report.Docs;
import duppy.benchmarks.report.Outcome;
import duppy.benchmarks.report.Results;
import duppy.benchmarks.report.ShopTargets;
import duppy.benchmarks.report.Tables;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code ./duppy bench}. */
@Command(
    name = "duppy bench",
    description = "Measures Duppy beside its peers. Nothing else should run on the machine.",
    sortOptions = false,
    usageHelpWidth = 100,
    exitCodeListHeading = "Exit status:%n",
    exitCodeList = {
      "0:all work was done, whether or not the targets were met",
      "1:some was not",
      "2:bad usage"
    })
public final class Bench implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The benchmarks to run (default: all).")
  private List<String> names = new ArrayList<>();

  @Option(names = "--list", description = "List the benchmarks, cases and contenders.")
  private boolean list;

  @Option(
      names = "--case",
      paramLabel = "WORDS",
      description = "Only cases with these words in their name.")
  private List<String> cases = new ArrayList<>();

  @Option(
      names = "--only",
      paramLabel = "CONTENDER",
      split = ",",
      description = "Only these contenders.")
  private List<String> contenders = new ArrayList<>();

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Measured rounds (default: 5; for web, 2).")
  private @Nullable Integer rounds;

  @Option(
      names = "--stretch",
      paramLabel = "FACTOR",
      description = "Multiply the length of each round, by 0.1 to 100.")
  private double stretch = 1;

  @Option(
      names = "--server-threads",
      paramLabel = "N",
      description = "Threads of each socket server, and of wrk (default: 1).")
  private int serverThreads = 1;

  @Option(names = "--jvm", paramLabel = "FLAG", description = "A flag for each contender's JVM.")
  private List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "--wrap",
      paramLabel = "COMMAND",
      split = "\\s+",
      splitSynopsisLabel = " ",
      description = "Run each contender's JVM under this, such as 'perf stat'.")
  private List<String> wrapper = new ArrayList<>();

  @Option(
      names = "--smoke",
      description = "One tiny round in this JVM, to check and not to measure.")
  private boolean smoke;

  @Option(
      names = "--json",
      paramLabel = "FILE",
      description = "Where to save the results (default: target/bench.json).")
  private Path json = checkout().resolve("target/bench.json");

  @Option(
      names = "--load",
      paramLabel = "FILE",
      description = "Report saved results instead of measuring.")
  private @Nullable Path saved;

  @Option(
      names = "--update-docs",
      description =
          "Merge the results into docs/benchmarks.json, and from it the manual and the README.")
  private boolean updateDocs;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final PrintWriter out;
  private final PrintWriter err;
  private Results results = new Results(List.of());
  private boolean failed;

  private Bench(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  public static void main(String[] arguments) {
    System.exit(
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    return new CommandLine(new Bench(out, err)).setOut(out).setErr(err).execute(arguments);
  }

  @Override
  public Integer call() {
    try {
      checkOptions();
      Sizes sizes = new Sizes(smoke, serverThreads);
      List<Row> catalog = Catalog.rows(sizes);
      List<Row> rows = new Selection(names, cases, contenders).from(catalog);
      if (list) {
        rows.forEach(this::describe);
        return 0;
      }
      require(
          !updateDocs || rows.stream().allMatch(this::isInFull),
          "The docs take only full measurements: leave out --smoke, --rounds and --only.");
      if (saved == null) {
        measure(rows, sizes);
      } else {
        load(saved, rows);
      }
      if (updateDocs) {
        new Docs(checkout()).update(results, catalog);
      }
      out.print(Tables.targets(results, rows) + ShopTargets.of(results));
      out.flush();
      return failed ? 1 : 0;
    } catch (IllegalArgumentException misuse) {
      err.println(misuse.getMessage());
      return 2;
    } catch (IOException failure) {
      err.println("Cannot read or write the results: " + failure);
      return 1;
    }
  }

  private void checkOptions() {
    require(rounds == null || (rounds >= 1 && rounds <= 1000), "--rounds must be from 1 to 1000.");
    require(stretch >= 0.1 && stretch <= 100, "--stretch must be from 0.1 to 100.");
    require(serverThreads >= 1 && serverThreads <= 256, "--server-threads must be from 1 to 256.");
  }

  private boolean isInFull(Row row) {
    return !smoke && roundsOf(row) >= row.roundsToPublish() && contenders.isEmpty();
  }

  private int roundsOf(Row row) {
    return smoke ? 1 : requireNonNullElse(rounds, row.roundsToPublish());
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private void describe(Row row) {
    for (Case work : row.cases()) {
      List<String> all = work.contenders().stream().map(Contender::name).toList();
      out.printf("%-14s %-33s %s%n", row.name(), work.name(), String.join(" ", all));
    }
  }

  private void load(Path file, List<Row> rows) throws IOException {
    results = Results.read(file).inOrderOf(rows);
    results.outcomes().forEach(outcome -> out.println(Tables.figures(outcome)));
  }

  private void measure(List<Row> rows, Sizes sizes) throws IOException {
    Jvm jvm = new Jvm(wrapper, jvmFlags);
    for (Row row : rows) {
      if (!row.missingTools().isEmpty()) {
        err.println(
            row.name() + " was not run. Install " + String.join(" and ", row.missingTools()) + ".");
        failed = true;
      } else if (row.hasServers()) {
        measure(row, new ServerRounds(sizes, roundsOf(row), stretch, jvm));
      } else {
        measure(row, new Rounds(sizes, roundsOf(row), stretch, smoke ? null : jvm));
      }
    }
  }

  private void measure(Row row, Rounds runner) throws IOException {
    for (Case work : row.cases()) {
      Outcome outcome;
      try {
        outcome = runner.run(row, work);
      } catch (IOException | IllegalStateException failure) {
        fail(row.name() + ", " + work.name(), failure);
        continue;
      }
      out.println(Tables.figures(outcome));
      save(outcome);
    }
  }

  private void measure(Row row, ServerRounds runner) throws IOException {
    runner.run(
        row,
        new ServerRounds.Listener() {
          @Override
          public void measured(String work, String contender, Sample round) {
            err.println(work + ", " + contender + ": " + Tables.progress(round));
          }

          @Override
          public void finished(Outcome outcome) throws IOException {
            save(outcome);
          }

          @Override
          public void failed(String what, Exception cause) {
            fail(what, cause);
          }
        });
    results.inOrderOf(List.of(row)).outcomes().forEach(each -> out.println(Tables.figures(each)));
  }

  /** At once, so that an interrupted run keeps what it has. */
  private void save(Outcome outcome) throws IOException {
    results = results.with(outcome);
    results.write(json);
  }

  private void fail(String what, Exception cause) {
    err.println(what + " failed:");
    cause.printStackTrace(err);
    failed = true;
  }

  private static Path checkout() {
    return Path.of(System.getProperty("checkout", "."));
  }
}
