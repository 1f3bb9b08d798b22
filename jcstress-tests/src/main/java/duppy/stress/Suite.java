package duppy.stress;

import duppy.stress.race.Control;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.runners.TestList;

/** Selects race tests, and runs jcstress on them in a folder of its own. */
final class Suite {
  private Suite() {}

  static String shortName(String test) {
    return test.substring(Control.class.getPackageName().length() + 1);
  }

  /** Returns the tests, the control aside, whose name contains {@code part} in any case. */
  static List<String> matching(String part) {
    String wanted = part.strip().toLowerCase(Locale.ROOT);
    return TestList.tests().stream()
        .filter(test -> !test.equals(Verdict.CONTROL))
        .filter(test -> shortName(test).toLowerCase(Locale.ROOT).contains(wanted))
        .sorted()
        .toList();
  }

  /** Leaves jcstress's log and HTML report in a new folder under {@code reports}. */
  static List<Verdict> run(List<String> tests, Depth depth, Depth.Mode mode, Path reports)
      throws IOException, InterruptedException {
    Path folder =
        Files.createTempDirectory(
            Files.createDirectories(reports), mode.name().toLowerCase(Locale.ROOT) + "-");
    Path log = folder.resolve("jcstress.log");
    Process jcstress =
        new ProcessBuilder(command(tests, depth, mode))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Thread hook = new Thread(() -> end(jcstress));
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      // Its exit status says nothing: the control makes it fail, and a skipped test does not.
      jcstress.waitFor();
    } finally {
      end(jcstress);
    }
    Collection<TestResult> results = read(folder, log);
    return tests.stream().map(test -> Verdict.of(test, results)).toList();
  }

  private static void end(Process process) {
    List<ProcessHandle> forks = process.descendants().toList();
    process.destroyForcibly();
    forks.forEach(ProcessHandle::destroyForcibly);
  }

  private static List<String> command(List<String> tests, Depth depth, Depth.Mode mode) {
    String classPath =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator));
    String names = tests.stream().map(Pattern::quote).collect(Collectors.joining("|", "^(", ")$"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", classPath, "org.openjdk.jcstress.Main", "-t", names));
    command.addAll(
        List.of("-iters", "" + depth.iterations, "-time", "" + depth.millisPerIteration));
    // One fork a test. Strides are short because each sample has a start line of its own.
    command.addAll(List.of("-sc", "false", "-af", "NONE", "-pth", "false", "-fsm", "1"));
    command.addAll(List.of("-strideSize", "16", "-strideCount", "2", "-spinStyle", "THREAD_YIELD"));
    command.addAll(List.of("-jvmArgs", mode.jvmArguments()));
    return command;
  }

  private static Collection<TestResult> read(Path folder, Path log) throws IOException {
    InProcessCollector collector = new InProcessCollector();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".bin.gz")).toList()) {
        DiskReadCollector reader = new DiskReadCollector(file.toString(), collector);
        try {
          reader.dump();
        } catch (IOException | ClassNotFoundException e) {
          throw new IOException("jcstress left no readable results. See " + log, e);
        } finally {
          reader.close();
        }
      }
    }
    return collector.getTestResults();
  }
}
