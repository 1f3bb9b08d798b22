package duppy.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * Tomcat's pool. It connects on the caller's thread, so a caller with a permit does not wait. Its
 * jar names no module that this one could require, hence the reflection.
 */
final class TomcatPool extends Pool {
  private final DataSource tomcat;
  private final boolean isWrapped;
  private final Method maxActive;
  private final Method maxWait;
  private final Method next;
  private final Method isClosed;

  TomcatPool(DataSource source, DataSource found) {
    super(source);
    tomcat = found;
    isWrapped = !source.equals(found);
    maxActive = method("getMaxActive");
    maxWait = method("getMaxWait");
    next = method("JdbcInterceptor", "getNext");
    isClosed = method("ProxyConnection", "isClosed");
  }

  @Override
  int maximum() {
    return (Integer) call(maxActive);
  }

  /** It asks the last of the interceptors, since one before may take any call for use. */
  @Override
  boolean isReturned(Connection connection) throws SQLException {
    if (!Proxy.isProxyClass(connection.getClass())) {
      return super.isReturned(connection);
    }
    InvocationHandler last = Proxy.getInvocationHandler(connection);
    try {
      while (next.getDeclaringClass().isInstance(last)
          && next.invoke(last) instanceof InvocationHandler following) {
        last = following;
      }
      return isClosed.getDeclaringClass().isInstance(last)
          ? (Boolean) isClosed.invoke(last)
          : super.isReturned(connection);
    } catch (ReflectiveOperationException failure) {
      throw new SQLException(
          "Tomcat's pool failed to say whether a connection is closed.", failure);
    }
  }

  @Override
  long timeoutNanos() {
    int millis = (Integer) call(maxWait);
    return millis <= 0 ? Long.MAX_VALUE : MILLISECONDS.toNanos(millis);
  }

  @Override
  void failForTimeout(long waitedNanos) throws SQLException {
    String message =
        "[%s] Timeout: Pool empty. Unable to fetch a connection in %d seconds, none available."
            .formatted(Thread.currentThread().getName(), (Integer) call(maxWait) / 1_000);
    try {
      throw Class.forName("org.apache.tomcat.jdbc.pool.PoolExhaustedException")
          .asSubclass(SQLException.class)
          .getConstructor(String.class)
          .newInstance(message);
    } catch (ReflectiveOperationException changed) {
      throw new SQLException(message, changed);
    }
  }

  @Override
  void failForInterrupt() throws SQLException {
    if (!(Boolean) call(method("getPropagateInterruptState"))) {
      Thread.interrupted();
    }
    throw new SQLException("Pool wait interrupted.", new InterruptedException());
  }

  /** It is not {@code AutoCloseable}. */
  @Override
  void close() throws Exception {
    if (isWrapped) {
      super.close();
    } else {
      method("close").invoke(tomcat);
    }
  }

  private Method method(String name) {
    return method("DataSource", name);
  }

  private static Method method(String className, String name) {
    try {
      return Class.forName("org.apache.tomcat.jdbc.pool." + className).getMethod(name);
    } catch (ReflectiveOperationException changed) {
      throw new IllegalStateException(
          "This version of Tomcat's pool has no " + name + ".", changed);
    }
  }

  private Object call(Method getter) {
    try {
      return getter.invoke(tomcat);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Tomcat's pool failed in " + getter.getName() + ".", failure);
    }
  }
}
