package duppy.benchmarks.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A benchmark, as named on the command line.
 *
 * @param tools the programs that must be on the path
 */
public record Row(String name, List<String> tools, List<Case> cases) {
  public Row(String name, List<Case> cases) {
    this(name, List.of(), cases);
  }

  /** Whether each contender is a {@link Server} that lives through several cases. */
  public boolean hasServers() {
    return cases.getFirst().contenders().getFirst().workload() instanceof Server.Client;
  }

  /** A server's rounds are long, and it has many cases. */
  public int roundsToPublish() {
    return hasServers() ? 2 : 5;
  }

  public List<String> missingTools() {
    return tools.stream().filter(tool -> !isOnPath(tool)).toList();
  }

  private static boolean isOnPath(String tool) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv().getOrDefault("PATH", ""))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, tool)));
  }
}
