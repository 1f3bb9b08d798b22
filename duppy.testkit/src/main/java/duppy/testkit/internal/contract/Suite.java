package duppy.testkit.internal.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import duppy.api.internal.computation.ComputationEngine;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;

/** Turns the checks into JUnit tests, each with a pool of its own and a time limit. */
public final class Suite {
  private Suite() {}

  public static Stream<DynamicNode> of(Subject subject) {
    List<Check> scheduled =
        Stream.of(TaskChecks.ALL, ComputationChecks.ALL).flatMap(List::stream).toList();
    return Stream.concat(
        Stream.of(group("pool alone", PoolChecks.ALL, subject, ComputationEngine.PORTABLE)),
        Arrays.stream(ComputationEngine.values())
            .map(engine -> group(engine.label() + " engine", scheduled, subject, engine)));
  }

  private static DynamicNode group(
      String name, List<Check> checks, Subject subject, ComputationEngine engine) {
    return dynamicContainer(
        name,
        checks.stream().map(check -> dynamicTest(check.name(), () -> run(check, subject, engine))));
  }

  /** A broken pool may block for ever and ignore interrupts, so the check gets a daemon thread. */
  private static void run(Check check, Subject subject, ComputationEngine engine) throws Throwable {
    assumeTrue(
        engine == ComputationEngine.PORTABLE || ComputationEngine.choose() == engine,
        "The mounted engine needs --add-opens java.base/java.lang=ALL-UNNAMED.");
    Trial trial = new Trial(subject, engine);
    CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    Thread thread =
        Thread.ofPlatform()
            .name("pool-contract")
            .daemon()
            .start(() -> {
              try {
                check.body().accept(trial);
                trial.conclude();
                outcome.complete(true);
              } catch (Throwable failure) {
                outcome.completeExceptionally(failure);
              }
            });
    try {
      outcome.get(TimeUnit.NANOSECONDS.convert(subject.patience()), TimeUnit.NANOSECONDS);
    } catch (ExecutionException failed) {
      throw trial.withErrors(Objects.requireNonNull(failed.getCause()));
    } catch (TimeoutException hung) {
      AssertionError error =
          new AssertionError(
              "Still waiting after %s. Does leave release all that enter takes?\n%s"
                  .formatted(subject.patience(), trial.dump()));
      error.setStackTrace(thread.getStackTrace());
      throw trial.withErrors(error);
    } finally {
      thread.interrupt();
      trial.abort();
    }
  }
}
