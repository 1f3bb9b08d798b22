package duppy.web.shop;

import java.time.Duration;
import org.hibernate.resource.jdbc.spi.StatementInspector;

/** Delays each query while its transaction holds the connection, as a slow database would. */
record QueryDelay(Duration delay) implements StatementInspector {
  @Override
  public String inspect(String sql) {
    // A virtual thread that sleeps for no time yields.
    if (delay.isPositive()) {
      try {
        Thread.sleep(delay);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
    return sql;
  }
}
