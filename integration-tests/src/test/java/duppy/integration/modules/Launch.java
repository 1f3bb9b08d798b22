package duppy.integration.modules;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One run of the consumer program in a JVM of its own, with only the modules that a test names. */
final class Launch {
  enum Mode {
    MODULE_PATH,
    CLASS_PATH
  }

  private final Mode mode;
  private final Path program;
  private final List<String> modules = new ArrayList<>(List.of("duppy.api", "duppy.io.nio"));
  private final List<String> flags = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();

  Launch(Mode mode, Path program, List<String> pools) {
    this.mode = mode;
    this.program = program;
    modules.addAll(pools);
  }

  Launch property(String spec) {
    flags.add("-Dduppy.pool=" + spec);
    return this;
  }

  Launch builder(String spec) {
    arguments.add(spec);
    return this;
  }

  Launch openingJavaLang() {
    flags.add(
        "--add-opens=java.base/java.lang="
            + (mode == Mode.MODULE_PATH ? "duppy.api" : "ALL-UNNAMED"));
    return this;
  }

  /** Hides every JDK module but {@code java.base}. */
  Launch onJavaBaseAlone() {
    flags.add(
        "--limit-modules="
            + (mode == Mode.MODULE_PATH ? "consumer," + String.join(",", modules) : "java.base"));
    return this;
  }

  /** Returns all that a successful run printed, on either stream. */
  String output() throws IOException, InterruptedException {
    return run(0);
  }

  /** Returns all that a failed run printed, without the frames of its stack trace. */
  String failure() throws IOException, InterruptedException {
    return run(1).lines().filter(line -> !line.startsWith("\t")).collect(joining("\n"));
  }

  private String run(int expectedStatus) throws IOException, InterruptedException {
    Path log = Files.createTempFile(program.getParent(), "launch", ".log");
    ProcessBuilder builder = new ProcessBuilder(command());
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = process.waitFor(50, TimeUnit.SECONDS);
      String output = Files.readString(log).strip();
      assertThat(ended).as("the JVM ended; it printed: %s", output).isTrue();
      assertThat(process.exitValue()).as(output).isEqualTo(expectedStatus);
      return output;
    } finally {
      process.destroyForcibly();
    }
  }

  private List<String> command() {
    String path =
        Stream.concat(Stream.of(program), modules.stream().map(Library::path))
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(
        mode == Mode.MODULE_PATH
            ? List.of("--module-path", path, "--module", "consumer/consumer.Main")
            : List.of("--class-path", path, "consumer.Main"));
    command.addAll(arguments);
    return command;
  }
}
