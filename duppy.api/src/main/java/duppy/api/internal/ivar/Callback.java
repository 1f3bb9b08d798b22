package duppy.api.internal.ivar;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A user's pair of callbacks. */
final class Callback<T extends @Nullable Object> extends Waiter {
  private final Executor executor;
  private final Consumer<? super T> onValue;
  private final Consumer<? super Throwable> onFailure;

  Callback(Executor executor, Consumer<? super T> onValue, Consumer<? super Throwable> onFailure) {
    this.executor = executor;
    this.onValue = onValue;
    this.onFailure = onFailure;
  }

  @Override
  Executor executor() {
    return executor;
  }

  @Override
  void fire(Object outcome) {
    Throwable failure = Outcomes.failure(outcome);
    if (failure == null) {
      onValue.accept(Outcomes.<T>value(outcome));
    } else {
      onFailure.accept(failure);
    }
  }
}
