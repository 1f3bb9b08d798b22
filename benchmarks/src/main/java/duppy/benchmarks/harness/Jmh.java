package duppy.benchmarks.harness;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A workload whose round is one JMH iteration, in the JVM that is the contender's own. */
public record Jmh(Class<?> type, String method, int operations, Map<String, Object> parameters)
    implements Workload {
  static {
    // The harness runs one contender at a time; JMH's lock would only trip on unrelated runs.
    System.setProperty("jmh.ignoreLock", "true");
    // Detection starts a JVM, for a feature that only JMH's own forks can use.
    System.setProperty("jmh.blackhole.autoDetect", "false");
  }

  @Override
  public Sample measure(Duration length) throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote(type.getName() + "." + method) + "$")
            .forks(0)
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .operationsPerInvocation(operations)
            .warmupIterations(0)
            .measurementIterations(1)
            .measurementTime(TimeValue.nanoseconds(length.toNanos()))
            .syncIterations(false)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .param("operations", String.valueOf(operations));
    parameters.forEach((name, value) -> options.param(name, value.toString()));
    return Sample.of(
        Metric.TIME, new Runner(options.build()).runSingle().getPrimaryResult().getScore());
  }
}
