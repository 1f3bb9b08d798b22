package duppy.examples.context;

import duppy.api.Wrapper;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Carries the binding of one scoped value from where a task is added to where it runs. */
record ScopedValueWrapper<V>(ScopedValue<V> key) implements Wrapper<Object> {
  @Override
  public <T extends @Nullable Object> Callable<T> wrap(Object priority, Callable<T> body) {
    if (!key.isBound()) {
      return body;
    }
    ScopedValue.Carrier whereAdded = ScopedValue.where(key, key.get());
    return () -> whereAdded.call(body::call);
  }
}
