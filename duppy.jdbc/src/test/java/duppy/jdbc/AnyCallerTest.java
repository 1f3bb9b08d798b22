package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Scope;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What may wait in the bare pool may wait here, whatever the scheduler is doing. */
class AnyCallerTest extends HikariFixture {
  private final RankedDataSource source = ranked(1);
  private Connection held;

  @BeforeEach
  void takeTheOnlyConnection() throws SQLException {
    held = source.getConnection();
  }

  private void assertIsServedAfterAWait(Callable<Integer> answer) throws Exception {
    Caller.until(() -> source.waiting() == 1);
    held.close();

    assertThat(answer.call()).isOne();
  }

  @Test
  void beforeTheStart() throws Exception {
    assertIsServedAfterAWait(Caller.platform(() -> query(source))::join);
  }

  @Test
  void afterAStop() throws Exception {
    s.start();
    s.close();

    assertIsServedAfterAWait(Caller.platform(() -> query(source))::join);
  }

  @Test
  void acrossAStop() throws Exception {
    s.start();
    Caller<Integer> waiter = start(BULK, () -> query(source)).inLineOf(source);
    s.close();

    assertIsServedAfterAWait(waiter::join);
  }

  @Test
  void duringADrain() throws Exception {
    s.start();
    Caller<Integer> inside = start(BULK, () -> query(source)).inLineOf(source);
    Caller<Boolean> drain = Caller.platform(() -> s.drain(Duration.ofSeconds(30)));
    Caller.until(() -> !s.admits(Priority.direct(1)));
    Caller<Integer> outside = Caller.platform(() -> query(source)).inLineOf(source);

    held.close();

    assertThat(inside.join()).isOne();
    assertThat(outside.join()).isOne();
    assertThat(drain.join()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(Execution.class)
  void inATask(Execution execution) throws Exception {
    s.start();
    FutureTask<Integer> task = new FutureTask<>(() -> query(source));
    s.execute(new Priority(execution, BULK), task);

    assertIsServedAfterAWait(task::get);
  }

  @Test
  void inAComputation() throws Exception {
    s.start();

    assertIsServedAfterAWait(s.spawn(Priority.direct(BULK), () -> query(source))::join);
  }

  @Test
  void inAComputationThatIsCancelled() throws Exception {
    s.start();
    FutureTask<Integer> cleanUp = new FutureTask<>(() -> query(source));
    var computation =
        s.spawn(
            Priority.direct(BULK),
            () -> {
              cleanUp.run();
              return true;
            });
    Caller.until(() -> source.waiting() == 1);
    computation.cancel();

    assertIsServedAfterAWait(cleanUp::get);
  }

  @Test
  void onAThreadOfAnotherScheduler() throws Exception {
    try (Scheduler<Priority> other = Scheduler.standard().build()) {
      other.start();

      assertIsServedAfterAWait(Caller.ranked(other, BULK, () -> query(source))::join);
    }
  }

  @Test
  void aTimeoutAroundTheWaitEndsItByItsInterrupt() throws Exception {
    s.start();
    Caller<Integer> waiter =
        start(BULK, () -> Scope.withTimeout(s, Duration.ofMillis(20), () -> query(source)));

    assertThatThrownBy(waiter::join)
        .cause()
        .isInstanceOf(TimeoutException.class)
        .hasCauseInstanceOf(SQLException.class);
    held.close();
    assertThat(query(source)).isOne();
  }
}
