package duppy.integration.scheduler;

import static duppy.api.Priority.direct;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Event;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a class's tests with a caller that is a computation of each engine, or a ranked thread. */
@ParameterizedClass
@ValueSource(strings = {"mounted", "portable", "ranked"})
abstract class EachCaller extends RankedFixture {
  /** Code under test. {@code outcome} is what its body returned or threw, even after a cancel. */
  record Caller<T>(CompletableFuture<T> outcome, Runnable canceller) {
    T value() {
      return outcome.join();
    }

    Throwable failure() {
      return outcome.handle((_, failure) -> failure).join();
    }

    void cancel() {
      canceller.run();
    }
  }

  @Parameter String kind;

  @Override
  String engine() {
    return kind.equals("portable") ? kind : "mounted";
  }

  /** Starts the body at rank 10. */
  <T> Caller<T> begin(Callable<T> body) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    Runnable run =
        () -> {
          Throwable failure = catchThrowable(() -> outcome.complete(body.call()));
          if (failure != null) {
            outcome.completeExceptionally(failure);
          }
        };
    return new Caller<>(
        outcome,
        kind.equals("ranked")
            ? ranked(direct(10), run::run)::interrupt
            : s.launch(direct(10), run::run)::cancel);
  }

  boolean parkForever() {
    s.await(Event.delay(LONG));
    return true;
  }

  /** Parks until cancelled, and notes when it has unwound. */
  boolean parkAndNote(String step) {
    try {
      return parkForever();
    } finally {
      trace.add(step);
    }
  }

  static boolean sleepForever() throws InterruptedException {
    Thread.sleep(LONG);
    return true;
  }
}
