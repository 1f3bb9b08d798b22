package duppy.servlet;

import static java.lang.invoke.MethodType.methodType;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Learns from the container that a client has left. The Servlet API tells only async requests. Over
 * HTTP/1.1 the containers themselves do not know, since they do not read while a request is served.
 */
final class Departures {
  /** Adds a failure listener to Jetty's own request. By reflection, so that Jetty is not needed. */
  private static final ClassValue<Optional<MethodHandle>> JETTY_LISTENERS =
      new ClassValue<>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
          if (!type.getName().startsWith("org.eclipse.jetty.")) {
            return Optional.empty();
          }
          try {
            var lookup = MethodHandles.publicLookup();
            MethodHandle core = lookup.unreflect(type.getMethod("getRequest"));
            MethodHandle add =
                lookup.findVirtual(
                    core.type().returnType(),
                    "addFailureListener",
                    methodType(void.class, Consumer.class));
            return Optional.of(
                MethodHandles.filterArguments(add, 0, core)
                    .asType(methodType(void.class, ServletRequest.class, Consumer.class)));
          } catch (ReflectiveOperationException _) {
            return Optional.empty();
          }
        }
      };

  private Departures() {}

  /** Returns whether the client of a request that has not begun is known to have left by then. */
  static BooleanSupplier watch(ServletRequest request) {
    ServletRequest original = request;
    while (original instanceof ServletRequestWrapper wrapper) {
      original = wrapper.getRequest();
    }
    if ("HTTP/1.1".equals(original.getProtocol())) {
      return () -> false;
    }
    Optional<MethodHandle> jetty = JETTY_LISTENERS.get(original.getClass());
    if (jetty.isPresent()) {
      return listen(jetty.get(), original);
    }
    // Tomcat sets this when the stream is reset or its connection ends.
    return () -> request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof IOException;
  }

  private static BooleanSupplier listen(MethodHandle addFailureListener, ServletRequest request) {
    AtomicBoolean hasFailed = new AtomicBoolean();
    Consumer<Throwable> listener = _ -> hasFailed.set(true);
    try {
      addFailureListener.invokeExact(request, listener);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new IllegalStateException("Jetty could not add a failure listener.", impossible);
    }
    return hasFailed::get;
  }
}
