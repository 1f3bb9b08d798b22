package duppy.api.internal.ivar;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Converts between cells and completion stages. */
@SuppressWarnings("FutureReturnValueIgnored") // The actions given to whenComplete cannot throw.
public final class Stages {
  private Stages() {}

  /** Returns a cell with no executor that ends as {@code stage} does. */
  public static <T extends @Nullable Object> Cell<T> toCell(CompletionStage<? extends T> stage) {
    return Stages.<T>toCell(stage, Delivery.INHERITED);
  }

  /** Returns a cell that ends as {@code stage} does. */
  public static <T extends @Nullable Object> Cell<T> toCell(
      CompletionStage<? extends T> stage, Executor executor) {
    Cell<T> cell = Cell.<T>readOnly(executor);
    stage.whenComplete((value, failure) ->
        cell.settle(
            failure == null ? Outcomes.ofValue(value) : Outcomes.ofFailure(unwrap(failure))));
    return cell;
  }

  static <T extends @Nullable Object> CompletionStage<T> toStage(Cell<T> cell) {
    CompletableFuture<T> future = new CompletableFuture<>();
    Waiter relay =
        new Callback<T>(cell.executor(), future::complete, future::completeExceptionally);
    Object outcome = cell.enlist(relay);
    if (outcome != null) {
      relay.fire(outcome);
    } else {
      future.whenComplete((_, _) -> cell.delist(relay));
    }
    return future;
  }

  private static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }
}
