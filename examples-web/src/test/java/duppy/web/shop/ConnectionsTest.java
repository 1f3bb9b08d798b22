package duppy.web.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ConnectionsTest {
  @Test
  void theActionRunsOnceEvenIfClosingFails() {
    SQLException broken = new SQLException("Broken.");
    Connection failing =
        (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (_, _, _) -> {
                  throw broken;
                });
    AtomicInteger actions = new AtomicInteger();
    Connection connection = Connections.afterClose(failing, actions::incrementAndGet);

    assertThatThrownBy(connection::commit).isSameAs(broken);
    assertThat(actions).hasValue(0);
    assertThatThrownBy(connection::close).isSameAs(broken);
    assertThatThrownBy(connection::close).isSameAs(broken);
    assertThat(actions).hasValue(1);
  }
}
