package duppy.benchmarks.report;

import duppy.benchmarks.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a figure was measured on. */
public final class Machine {
  private Machine() {}

  public static String describe(@Nullable Jvm jvm) throws IOException {
    Stream<String> flags =
        jvm == null
            ? Stream.of("--smoke")
            : Stream.of(jvm.wrapper(), Jvm.MEMORY, jvm.extraFlags()).flatMap(List::stream);
    return "%d cores of %s, %s %s, %s %s, `%s`"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            processor(),
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("java.vm.name"),
            Runtime.version(),
            flags.collect(Collectors.joining(" ")));
  }

  private static String processor() throws IOException {
    return Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse(System.getProperty("os.arch"));
  }
}
