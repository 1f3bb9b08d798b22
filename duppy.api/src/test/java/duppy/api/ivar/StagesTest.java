package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StagesTest {
  private final QueuedExecutor executor = new QueuedExecutor();
  private final CompletableFuture<String> future = new CompletableFuture<>();
  private final List<Object> seen = new ArrayList<>();
  private final IOException failure = new IOException("disk");

  @Test
  void aCellFromAStageRunsItsCallbacksWhereItWasToldTo() {
    IVar.from(future.minimalCompletionStage()).addCallback(x -> seen.add("in place " + x));
    IVar.from(future, executor).addCallback(x -> seen.add("queued " + x));
    future.complete("x");
    assertThat(seen).containsExactly("in place x");
    executor.runAll();
    assertThat(seen).containsExactly("in place x", "queued x");
  }

  @Test
  void aStagesFailureArrivesUnwrapped() {
    IVar.from(future.thenApply(x -> x)).addCallback(seen::add, seen::add);
    future.completeExceptionally(failure);
    assertThat(seen).containsExactly(failure);
  }

  @Test
  void aStageFromACellIsCompletedOnTheCellsExecutor() {
    IVar<String> cell = IVar.on(executor);
    CompletableFuture<String> stage = cell.toCompletionStage().toCompletableFuture();
    cell.fill("x");
    assertThat(stage).isNotDone();
    executor.runAll();
    assertThat(stage).isCompletedWithValue("x");
  }

  @Test
  void failureAndCancellationSurviveARoundTrip() {
    assertThat(IVar.failed(failure).toCompletionStage().toCompletableFuture().exceptionNow())
        .isSameAs(failure);
    CompletableFuture<String> copy = IVar.from(future).toCompletionStage().toCompletableFuture();
    future.cancel(false);
    assertThat(copy).isCancelled();
  }

  @Test
  void cancellingTheStageLeavesTheCellPendingWithNoCallback() {
    IVar<String> cell = IVar.on(executor);
    cell.toCompletionStage().toCompletableFuture().cancel(true);
    assertThat(cell.isDone()).isFalse();
    cell.fill("x");
    assertThat(executor.tasks).isEmpty();
  }
}
