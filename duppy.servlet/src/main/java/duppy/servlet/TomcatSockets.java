package duppy.servlet;

import jakarta.servlet.ServletRequest;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Has Tomcat look at the socket of an HTTP/1.1 request, as it does for non-blocking reads. By
 * reflection, so that Tomcat is not needed. It follows a long wait, so nothing is cached.
 */
final class TomcatSockets {
  private static final String FACADE = "org.apache.catalina.connector.RequestFacade";

  private TomcatSockets() {}

  /** {@code original} is the container's own, and has no body. If in doubt, this says no. */
  static boolean hasInputEnded(ServletRequest original) {
    if (!original.getClass().getName().equals(FACADE)) {
      return false;
    }
    try {
      Field field = original.getClass().getDeclaredField("request");
      if (!field.trySetAccessible()) {
        return false;
      }
      Object coyote = field.getType().getMethod("getCoyoteRequest").invoke(field.get(original));
      // Tomcat reports the end of input as one available byte, each time. The bytes of a pipelined
      // request count only in the look that reads them, and are kept for that request.
      int first = bytesFoundIn(coyote);
      return first == 1 && bytesFoundIn(coyote) == 1;
    } catch (ReflectiveOperationException _) {
      return false;
    }
  }

  private static int bytesFoundIn(Object coyote) throws ReflectiveOperationException {
    Class<?> type = coyote.getClass();
    Class<?> actions = Class.forName("org.apache.coyote.ActionCode", true, type.getClassLoader());
    Method action = type.getMethod("action", actions, Object.class);
    action.invoke(coyote, actions.getField("AVAILABLE").get(null), true);
    return (int) type.getMethod("getAvailable").invoke(coyote);
  }
}
