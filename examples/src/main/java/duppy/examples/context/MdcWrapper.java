package duppy.examples.context;

import duppy.api.Wrapper;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries SLF4J's MDC from where a task is added to where it runs. */
final class MdcWrapper implements Wrapper<Object> {
  @Override
  public <T extends @Nullable Object> Callable<T> wrap(Object priority, Callable<T> body) {
    Map<String, String> whereAdded = MDC.getCopyOfContextMap();
    return () -> {
      Map<String, String> before = MDC.getCopyOfContextMap();
      install(whereAdded);
      try {
        return body.call();
      } finally {
        install(before);
      }
    };
  }

  private static void install(@Nullable Map<String, String> context) {
    if (context == null) {
      MDC.clear();
    } else {
      MDC.setContextMap(context);
    }
  }
}
