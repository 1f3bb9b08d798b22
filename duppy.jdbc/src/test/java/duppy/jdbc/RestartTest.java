package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static duppy.jdbc.Rig.SHORT_TIMEOUT;
import static duppy.jdbc.Rig.SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** PostgreSQL goes down and comes back, with the same outcomes on the bare and the ranked pool. */
@ParameterizedClass
@EnumSource(names = {"HIKARI_ON_POSTGRES", "DBCP_ON_POSTGRES"})
record RestartTest(Setup setup) {
  @Test
  void aWaiterOutlastsARestart() throws Exception {
    int answer =
        setup.outcomeOnBoth(rig -> {
          List<Connection> held = rig.borrow(SIZE);
          Caller<Integer> waiter = rig.waiting(rig.start(BULK, rig::query));
          Setup.postgres().stop();
          Setup.postgres().start();
          failAndClose(held);
          return waiter.join();
        });

    assertThat(answer).isOne();
  }

  @Test
  void whileItIsDownEveryCallerLearnsWhy() throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(
            SHORT_TIMEOUT,
            rig -> {
              List<Connection> held = rig.borrow(SIZE);
              Setup.postgres().stop();
              List<String> seen = new ArrayList<>();
              try {
                failAndClose(held);
                // HikariCP learns why in the background.
                Caller.until(() -> Outcome.of(rig::query).contains("08001"));
                // Others that wait for DBCP to connect may time out, also on the bare pool.
                int callers = rig.kind == PoolKind.HIKARI ? 3 * SIZE : 1;
                for (Caller<String> caller :
                    Stream.generate(() -> rig.start(BULK, () -> Outcome.of(rig::query)))
                        .limit(callers)
                        .toList()) {
                  seen.add(caller.join());
                }
              } finally {
                Setup.postgres().start();
              }
              rig.kind.awaitFull(rig.pool);
              return seen;
            });

    assertThat(outcomes).allMatch(outcome -> outcome.contains("state 08001"));
  }

  private static void failAndClose(List<Connection> held) throws SQLException {
    for (Connection connection : held) {
      assertThatThrownBy(() -> Rig.query(connection)).isInstanceOf(SQLException.class);
      connection.close();
    }
  }
}
