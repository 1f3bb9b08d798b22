package duppy.examples.radio;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs real clients, and ends them. A test is skipped where one is missing, except in CI. */
final class Clients implements AutoCloseable {
  private final Path folder;
  private final List<Process> children = new ArrayList<>();

  Clients(Path folder) {
    this.folder = folder;
  }

  Process start(String command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command.split(" ", -1));
    builder.directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.matches("(?i).*_proxy"));
    try {
      children.add(builder.start());
      return children.getLast();
    } catch (IOException missing) {
      assumeTrue("true".equals(System.getenv("CI")), missing.getMessage());
      throw missing;
    }
  }

  @Override
  public void close() {
    children.forEach(Process::destroyForcibly);
  }
}
