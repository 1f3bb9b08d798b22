package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static duppy.jdbc.Rig.SHORT_TIMEOUT;
import static duppy.jdbc.Rig.SIZE;
import static duppy.jdbc.Rig.URGENT;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Plain JDBC has the same outcomes on the bare pool and on the ranked one. */
@ParameterizedClass
@EnumSource(Setup.class)
record SameAsThePoolTest(Setup setup) {
  @Test
  void everyWayBackFreesAConnection() throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(rig -> {
          List<String> seen = new ArrayList<>();
          for (WayBack way : WayBack.values()) {
            for (Connection connection : rig.borrow(SIZE)) {
              seen.add(way.take(rig, connection));
            }
          }
          return seen;
        });

    assertThat(outcomes).contains("THROUGH_A_STATEMENT", "CLOSE_WHEN_INTERRUPTED, interrupted");
  }

  @Test
  void everyWayBackServesAWaiter() throws Exception {
    List<Integer> answers =
        setup.outcomeOnBoth(rig -> {
          List<Integer> seen = new ArrayList<>();
          List<Connection> others = rig.borrow(SIZE - 1);
          for (WayBack way : WayBack.values()) {
            Connection last = rig.source.getConnection();
            Caller<Integer> waiter = rig.waiting(rig.start(URGENT, rig::query));
            way.take(rig, last);
            seen.add(waiter.join());
          }
          Rig.closeAll(others);
          return seen;
        });

    assertThat(answers).containsOnly(1);
  }

  @Test
  void anEvictedConnectionIsNotLentAgain() throws Exception {
    boolean isLentAgain =
        setup.outcomeOnBoth(rig -> {
          Connection connection = rig.source.getConnection();
          Connection physical = connection.getMetaData().unwrap(metaDataType()).getConnection();
          rig.kind.evict(rig.pool, connection);
          Caller.until(physical::isClosed);
          List<Connection> all = rig.borrow(SIZE);
          boolean found = false;
          for (Connection each : all) {
            found |= each.getMetaData().unwrap(metaDataType()).getConnection().equals(physical);
          }
          Rig.closeAll(all);
          return found;
        });

    assertThat(isLentAgain).isFalse();
  }

  private Class<? extends DatabaseMetaData> metaDataType() {
    return setup.name().endsWith("H2")
        ? org.h2.jdbc.JdbcDatabaseMetaData.class
        : org.postgresql.jdbc.PgDatabaseMetaData.class;
  }

  @Test
  void aWaitEndsAtThePoolsTimeoutWithThePoolsException() throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(
            SHORT_TIMEOUT,
            rig -> {
              List<Connection> held = rig.borrow(SIZE);
              Caller<String> bulk = rig.start(BULK, () -> Outcome.of(rig::query));
              Caller<String> urgent = rig.start(URGENT, () -> Outcome.of(rig::query));
              List<String> seen = List.of(Outcome.of(rig::query), bulk.join(), urgent.join());
              Rig.closeAll(held);
              return seen;
            });

    assertThat(outcomes).allMatch(outcome -> outcome.matches(".*(timed out|Timeout).*"));
  }

  @Test
  void anInterruptEndsTheWaitOfEveryKindOfThread() throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(rig -> {
          List<Connection> held = rig.borrow(SIZE);
          List<String> seen = new ArrayList<>();
          for (ThreadFactory kind :
              List.of(
                  Thread.ofPlatform().factory(),
                  Thread.ofVirtual().factory(),
                  rig.scheduler.threadFactory(Priority.direct(BULK)))) {
            seen.add(
                rig.waiting(new Caller<>(kind, () -> Outcome.of(rig::query))).interruptAndJoin());
          }
          Caller<String> blocking =
              rig.start(BULK, () -> rig.scheduler.blocking(() -> Outcome.of(rig::query)));
          seen.add(rig.waiting(blocking).interruptAndJoin());
          Thread.currentThread().interrupt();
          seen.add(Outcome.of(rig::query));
          Rig.closeAll(held);
          return seen;
        });

    assertThat(outcomes)
        .allMatch(outcome -> outcome.matches("SQLException.*from InterruptedException.*"));
  }

  @Test
  void anInterruptedThreadThatNeedNotWaitBorrowsAndCloses() throws Exception {
    String outcome =
        setup.outcomeOnBoth(rig -> {
          Rig.closeAll(rig.borrow(SIZE));
          Thread.currentThread().interrupt();
          return Outcome.of(rig::query);
        });

    assertThat(outcome).startsWith("1");
  }

  @Test
  void aGrownPoolLendsMore() throws Exception {
    int answer =
        setup.outcomeOnBoth(rig -> {
          List<Connection> held = rig.borrow(SIZE);
          rig.resize(SIZE + 2);
          int seen = rig.start(BULK, rig::query).join();
          held.addAll(rig.borrow(2));
          Rig.closeAll(held);
          return seen;
        });

    assertThat(answer).isOne();
  }

  @Test
  void aShrunkPoolLendsFewerOnceItsSurplusIsGone() throws Exception {
    int answer =
        setup.outcomeOnBoth(rig -> {
          List<Connection> held = rig.borrow(SIZE);
          rig.resize(1);
          for (Connection connection : held) {
            rig.kind.evict(rig.pool, connection);
          }
          Connection only = rig.source.getConnection();
          Caller<Integer> waiter = rig.waiting(rig.start(BULK, rig::query));
          only.close();
          return waiter.join();
        });

    assertThat(answer).isOne();
  }

  @Test
  void theRestOfADataSourceIsThePools() throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(rig -> {
          DataSource source = rig.source;
          try (Connection connection = source.getConnection()) {
            return List.of(
                connection.getClass().getName(),
                Outcome.of(source::getLoginTimeout),
                Outcome.of(() -> Objects.equals(source.getLogWriter(), rig.pool.getLogWriter())),
                Outcome.of(source::getParentLogger),
                Outcome.of(source::createConnectionBuilder),
                Outcome.of(source::createShardingKeyBuilder),
                Outcome.of(() -> source.isWrapperFor(String.class)),
                Outcome.of(() -> source.unwrap(Runnable.class) != null).split("\\(", -1)[0],
                Outcome.of(() -> {
                  try (Connection asUser = source.getConnection("", "")) {
                    return Rig.query(asUser);
                  }
                }));
          }
        });

    assertThat(outcomes.getFirst()).doesNotContain("duppy");
  }
}
