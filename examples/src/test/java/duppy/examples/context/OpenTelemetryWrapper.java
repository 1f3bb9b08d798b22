package duppy.examples.context;

import duppy.api.Wrapper;
import io.opentelemetry.context.Context;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Runs each body in the span, and with the baggage, that was current where it was added. */
final class OpenTelemetryWrapper implements Wrapper<Object> {
  @Override
  public <T extends @Nullable Object> Callable<T> wrap(Object priority, Callable<T> body) {
    return Context.current().wrap(body);
  }
}
