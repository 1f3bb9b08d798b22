package duppy.api.internal.ivar;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Packs a value or a failure into one non-null reference. A value stands for itself, unless a
 * {@link CellState} would mistake it for one of its own states.
 */
final class Outcomes {
  private record Boxed(@Nullable Object value) {}

  private record Failure(Throwable cause) {}

  private static final Boxed NULL = new Boxed(null);

  private Outcomes() {}

  static Object ofValue(@Nullable Object value) {
    if (value == null) {
      return NULL;
    }
    return value instanceof CellState || value instanceof Waiter ? new Boxed(value) : value;
  }

  static Object ofFailure(Throwable failure) {
    return new Failure(Objects.requireNonNull(failure, "failure"));
  }

  /** Returns the failure, or null if the outcome is a value. */
  static @Nullable Throwable failure(Object outcome) {
    return outcome instanceof Failure failure ? failure.cause() : null;
  }

  // Only a T was packed, so the value is null only where T allows that.
  @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"})
  static <T extends @Nullable Object> T value(Object outcome) {
    return (T) (outcome instanceof Boxed boxed ? boxed.value() : outcome);
  }

  /** Returns what {@code CompletableFuture.join} would throw for this failure. */
  static RuntimeException forJoin(Throwable failure) {
    if (failure instanceof CancellationException) {
      CancellationException here = new CancellationException(failure.getMessage());
      here.initCause(failure);
      return here;
    }
    return failure instanceof CompletionException wrapped
        ? wrapped
        : new CompletionException(failure);
  }
}
