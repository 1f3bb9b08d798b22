package duppy.benchmarks.harness;

import java.io.IOException;
import java.time.Duration;

/** One contender's way of doing one case. Between rounds it must leave the processors alone. */
@FunctionalInterface
public interface Workload extends AutoCloseable {
  /** Works for about {@code length}, and throws unless the work was really done. */
  Sample measure(Duration length) throws Exception;

  @Override
  default void close() throws IOException {}
}
