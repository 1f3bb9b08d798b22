package duppy.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Workload;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;

/**
 * A contender in a JVM of its own, so that no other's code shapes what its compiler sees. The JVM
 * lives through several rounds of a case, and waits on its input between them: each line asks for a
 * round, and the end of the input ends it.
 */
final class Fork implements Workload {
  /** Marks the answers among whatever else the JVM prints. */
  private static final String ANSWER = "sample:";

  private final Process process;

  Fork(Jvm jvm, Sizes sizes, Row row, Case work, Contender contender) throws IOException {
    List<String> arguments =
        List.of(
            row.name(),
            work.name(),
            contender.name(),
            "" + sizes.smoke(),
            "" + sizes.serverThreads());
    process = jvm.command(Fork.class, arguments).start();
  }

  @Override
  public Sample measure(Duration length) throws IOException {
    process.outputWriter(UTF_8).append(length + "\n").flush();
    BufferedReader output = process.inputReader(UTF_8);
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(ANSWER)) {
        return SampleText.decode(line.substring(ANSWER.length()));
      }
      System.err.println(line);
    }
    throw new IOException("Its JVM ended; the cause is printed above.");
  }

  @Override
  public void close() throws IOException {
    try {
      process.getOutputStream().close();
      process.inputReader(UTF_8).lines().forEach(System.err::println);
    } finally {
      Jvm.reap(process);
    }
  }

  static void main(String[] arguments) {
    int status = 0;
    try (Workload workload = find(arguments)) {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        Sample sample = workload.measure(Duration.parse(line));
        // Otherwise a concurrent collection could run on into the next contender's turn.
        System.gc();
        System.out.println(ANSWER + SampleText.encode(sample));
      }
    } catch (Throwable failure) {
      failure.printStackTrace(System.err);
      status = 1;
    }
    System.exit(status);
  }

  private static Workload find(String[] arguments) {
    Sizes sizes = new Sizes(Boolean.parseBoolean(arguments[3]), Integer.parseInt(arguments[4]));
    return Catalog.rows(sizes).stream()
        .filter(row -> row.name().equals(arguments[0]))
        .flatMap(row -> row.cases().stream())
        .filter(work -> work.name().equals(arguments[1]))
        .flatMap(work -> work.contenders().stream())
        .filter(contender -> contender.name().equals(arguments[2]))
        .findFirst()
        .orElseThrow()
        .workload();
  }
}
