package duppy.web.shop;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tells a connection's lender when it comes back. */
final class Connections {
  private Connections() {}

  /** Returns a connection that runs {@code action} once, after its first close, failed or not. */
  @SuppressWarnings("ReferenceEquality") // A proxy is equal to itself alone.
  static Connection afterClose(Connection connection, Runnable action) {
    AtomicBoolean closed = new AtomicBoolean();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          try {
            return method.getName().equals("equals")
                ? proxy == arguments[0]
                : method.invoke(connection, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          } finally {
            if (method.getName().equals("close") && !closed.getAndSet(true)) {
              action.run();
            }
          }
        };
    return (Connection)
        Proxy.newProxyInstance(
            Connections.class.getClassLoader(), new Class<?>[] {Connection.class}, handler);
  }
}
