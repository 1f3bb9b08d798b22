package store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Java program whose output goes to a file. */
final class Jvm implements AutoCloseable {
  final Process process;
  private final Path output = Files.createTempFile(Path.of("target"), "jvm", ".log");

  Jvm(String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of(arguments));
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  String log() throws IOException {
    return Files.readString(output);
  }

  /** Returns the first group of the first line that has the pattern. */
  String awaitLine(String pattern) throws Exception {
    while (true) {
      boolean wasAlive = process.isAlive();
      Matcher line = Pattern.compile(pattern).matcher(log());
      if (line.find()) {
        return line.group(1);
      }
      assertThat(wasAlive).as(log()).isTrue();
      Thread.sleep(20);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
