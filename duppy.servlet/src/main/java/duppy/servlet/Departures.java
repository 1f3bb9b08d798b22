package duppy.servlet;

import static java.lang.invoke.MethodType.methodType;

import duppy.api.sync.Gate;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Learns from the container that a client has left. The Servlet API tells only async requests. Over
 * HTTP/1.1 the containers do not read while a request is served, so Tomcat is asked to look.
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

  private static final long LONG_WAIT_NANOS = 100_000_000;

  private Departures() {}

  /** Returns whether the client of a request that has not begun is known to have left by then. */
  static BooleanSupplier watch(ServletRequest request, Supplier<Gate> gate) {
    ServletRequest original = request;
    while (original instanceof ServletRequestWrapper wrapper) {
      original = wrapper.getRequest();
    }
    if ("HTTP/1.1".equals(original.getProtocol())) {
      return watchSocket(original, gate);
    }
    Optional<MethodHandle> jetty = JETTY_LISTENERS.get(original.getClass());
    if (jetty.isPresent()) {
      return listen(jetty.get(), original);
    }
    // Tomcat sets this when the stream is reset or its connection ends.
    return () -> request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof IOException;
  }

  /**
   * A client that has only shut its output looks like one that has left. So this is for a request
   * that is safe to repeat, and has waited at a gate that may refuse it anyway.
   */
  private static BooleanSupplier watchSocket(ServletRequest original, Supplier<Gate> gate) {
    long sinceNanos = System.nanoTime();
    return () ->
        System.nanoTime() - sinceNanos >= LONG_WAIT_NANOS
            && gate.get().maxWait().isPresent()
            && original instanceof HttpServletRequest http
            && http.getMethod().equals("GET")
            && http.getContentLengthLong() < 0
            && http.getHeader("Transfer-Encoding") == null
            && TomcatSockets.hasInputEnded(original);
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
