package duppy.benchmarks.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Starts JVMs that are alike in all but their main class.
 *
 * @param wrapper a command that runs the JVM, such as {@code perf record}, or nothing
 * @param extraFlags flags that follow the usual ones, and so override them
 */
public record Jvm(List<String> wrapper, List<String> extraFlags) {
  public static final List<String> MEMORY =
      List.of(
          "-Xms1g",
          "-Xmx1g",
          "-XX:+UseG1GC",
          "-XX:+AlwaysPreTouch",
          "-XX:+UseTransparentHugePages");

  private static final List<String> FAST_PATHS =
      List.of(
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--enable-native-access=ALL-UNNAMED",
          // Without this, Netty gives up sun.misc.Unsafe on JDK 25.
          "--sun-misc-unsafe-memory-access=allow",
          "-Dio.netty.leakDetection.level=disabled");

  private static final String EXTRA_FLAGS = "duppy.bench.flags";

  /** For a contender's JVM to start another with the flags that it was given. */
  public static Jvm inherited() {
    return new Jvm(List.of(), System.getProperty(EXTRA_FLAGS, "").lines().toList());
  }

  public ProcessBuilder command(Class<?> main, List<String> arguments) {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(MEMORY);
    command.addAll(FAST_PATHS);
    command.addAll(extraFlags);
    command.add("-D" + EXTRA_FLAGS + "=" + String.join("\n", extraFlags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
  }

  /** Waits for a process that has been asked to end, and ends it if it does not. */
  public static void reap(Process process) {
    process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join();
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }
}
