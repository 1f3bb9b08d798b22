package duppy.stress;

import static java.util.Objects.requireNonNull;

import duppy.stress.soak.Soak;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command behind {@code ./duppy stress}. */
@Command(
    name = "duppy stress",
    sortOptions = false,
    description = "Runs the race tests, or the soak. Both want two free cores.")
public final class Stress implements Callable<Integer> {
  private static final int LONGEST_SOAK_SECONDS = 7 * 24 * 3600;

  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "Run only the tests whose name contains this.")
  private @Nullable String name;

  @Option(
      names = "--depth",
      paramLabel = "DEPTH",
      description = "brief (about a minute), full (about 8; the default) or deep (about 40).")
  private @Nullable Depth depth;

  @Option(names = "--list", description = "Name the tests, and run none.")
  private boolean list;

  @Option(
      names = "--soak",
      paramLabel = "SECONDS",
      description = "Run the soak instead, for about this long.")
  private @Nullable Integer soakSeconds;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable") // Read by picocli.
  private boolean help;

  @Spec private @Nullable CommandSpec spec;

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Stress()).setCaseInsensitiveEnumValuesAllowed(true);
  }

  @Override
  public Integer call() throws Exception {
    CommandLine line = requireNonNull(spec).commandLine();
    PrintWriter out = line.getOut();
    if (soakSeconds != null) {
      if (name != null || depth != null || list) {
        throw new ParameterException(line, "--soak takes no name, depth or --list. Give it alone.");
      }
      if (soakSeconds < 1 || soakSeconds > LONGEST_SOAK_SECONDS) {
        throw new ParameterException(
            line,
            "--soak takes 1 to " + LONGEST_SOAK_SECONDS + " seconds, not " + soakSeconds + ".");
      }
      try {
        Soak.run(Duration.ofSeconds(soakSeconds), out::println);
      } catch (AssertionError broken) {
        // Thrown, it would leave the JVM to a scheduler that may never stop.
        broken.printStackTrace(line.getErr());
        line.getErr().flush();
        return 1;
      }
      return 0;
    }
    List<String> tests = Suite.matching(Objects.requireNonNullElse(name, ""));
    if (tests.isEmpty()) {
      throw new ParameterException(line, "No test's name contains '" + name + "'. See --list.");
    }
    if (list) {
      tests.forEach(test -> out.println(Suite.shortName(test)));
      return 0;
    }
    return race(tests, Objects.requireNonNullElse(depth, Depth.FULL), out) ? 0 : 1;
  }

  private static boolean race(List<String> tests, Depth depth, PrintWriter out)
      throws IOException, InterruptedException {
    Path reports =
        Path.of(System.getProperty("checkout", "."), "jcstress-tests", "target", "reports");
    List<Verdict> verdicts = new ArrayList<>();
    for (Depth.Mode mode : depth.modes) {
      List<String> chosen = new ArrayList<>(tests.stream().filter(mode::appliesTo).toList());
      if (!chosen.isEmpty()) {
        out.printf(
            "Running %d and the control, %.1f s each, with %s%n",
            chosen.size(), depth.iterations * depth.millisPerIteration / 1000.0, mode.flags);
        chosen.add(Verdict.CONTROL);
        List<Verdict> found = Suite.run(chosen, depth, mode, reports);
        found.forEach(out::println);
        verdicts.addAll(found);
      }
    }
    long failed = verdicts.stream().filter(verdict -> !verdict.passed()).count();
    long samples = verdicts.stream().mapToLong(Verdict::samples).sum();
    out.printf(
        "%d of %d runs failed, in %,d samples. Reports: %s%n",
        failed, verdicts.size(), samples, reports);
    return failed == 0;
  }
}
