package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static duppy.jdbc.Rig.URGENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import java.sql.Connection;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who gets the next connection, and where the others show. */
class OrderTest extends HikariFixture {
  private final List<String> served = new CopyOnWriteArrayList<>();
  private final List<Caller<?>> callers = new ArrayList<>();

  @BeforeEach
  void startScheduler() {
    s.start();
  }

  private Callable<Boolean> borrowAs(String name, RankedDataSource source) {
    return () -> {
      try (Connection _ = source.getConnection()) {
        return served.add(name);
      }
    };
  }

  private void queue(String name, int rank, RankedDataSource source) throws Exception {
    callers.add(start(rank, borrowAs(name, source)).inLineOf(source));
  }

  private void joinAll() throws Exception {
    for (Caller<?> caller : callers) {
      caller.join();
    }
  }

  private Snapshot.GateCount bulkBand() {
    return s.snapshot().gates().stream()
        .filter(each -> each.from() == BULK)
        .findAny()
        .orElseThrow();
  }

  @Test
  void theMostUrgentGoesFirstAndThenTheOldest() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, BULK);
    queue("last", BULK + 1, source);
    queue("older", BULK, source);
    queue("younger", BULK, source);
    queue("urgent", URGENT, source);

    Rig.closeAll(held);
    joinAll();

    assertThat(served).containsExactly("urgent", "older", "younger", "last");
  }

  @Test
  void aPlainThreadWaitsAtTheRankOfItsTicket() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, BULK);
    Gate bulk = Gate.of(s, Priority.direct(BULK));
    callers.add(
        Caller.platform(() -> inside(bulk, null, borrowAs("bulk", source))).inLineOf(source));
    queue("urgent", URGENT, source);

    Rig.closeAll(held);
    joinAll();

    assertThat(served).containsExactly("urgent", "bulk");
  }

  private static <T> T inside(Gate gate, String flow, Callable<T> body) throws Exception {
    try (var _ = gate.enter(flow)) {
      return body.call();
    }
  }

  @Test
  void theReserveIsForUrgentCallersAndForThoseWithNoPriority() throws Exception {
    RankedDataSource source = ranked(3).reserve(2, URGENT);
    List<Connection> held = take(source, 1, BULK);
    queue("bulk", BULK, source);
    queue("nearly urgent", URGENT + 1, source);

    start(URGENT, borrowAs("urgent", source)).join();
    Caller.platform(borrowAs("health", source)).join();
    assertThat(served).containsExactly("urgent", "health");

    Rig.closeAll(held);
    joinAll();
    assertThat(served).endsWith("nearly urgent", "bulk");
  }

  @Test
  void aCallerWithNoPriorityWaitsAsTheReservesRankDoes() throws Exception {
    RankedDataSource source = ranked(1).reserve(0, URGENT);
    List<Connection> held = take(source, 1, BULK);
    queue("bulk", BULK, source);
    queue("before", URGENT, source);
    callers.add(Caller.platform(borrowAs("health", source)).inLineOf(source));
    queue("after", URGENT, source);

    Rig.closeAll(held);
    joinAll();

    assertThat(served).containsExactly("before", "health", "after", "bulk");
  }

  @Test
  void withNoReserveACallerWithNoPriorityGoesAhead() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, BULK);
    queue("urgent", URGENT, source);
    callers.add(Caller.platform(borrowAs("health", source)).inLineOf(source));

    Rig.closeAll(held);
    joinAll();

    assertThat(served).containsExactly("health", "urgent");
  }

  @Test
  void aHolderGoesBeforeUrgentCallers() throws Exception {
    RankedDataSource source = ranked(2);
    List<Connection> held = take(source, 1, BULK);
    CountDownLatch holds = new CountDownLatch(1);
    CountDownLatch nest = new CountDownLatch(1);
    Caller<Boolean> holder =
        start(
            BULK,
            () -> {
              try (Connection _ = source.getConnection()) {
                holds.countDown();
                nest.await();
                return borrowAs("nested", source).call();
              }
            });
    holds.await();
    queue("urgent", URGENT, source);
    nest.countDown();
    callers.add(holder.inLineOf(source));

    Rig.closeAll(held);
    joinAll();

    assertThat(served).containsExactly("nested", "urgent");
  }

  @Test
  void aFloodOfNestedTransactionsEndsOnAReserveOfOne() throws Exception {
    RankedDataSource source = ranked(4).reserve(1, URGENT);
    for (int i = 0; i < 200; i++) {
      callers.add(
          start(
              BULK,
              () -> {
                try (Connection _ = source.getConnection()) {
                  Thread.yield();
                  return borrowAs("nested", source).call();
                }
              }));
    }
    joinAll();

    assertThat(served).hasSize(200);
  }

  @Test
  void aThreadThatHasGivenItsConnectionBackIsNoHolder() throws Exception {
    RankedDataSource source = ranked(2).reserve(1, URGENT);
    List<Connection> held = new CopyOnWriteArrayList<>();
    Caller<Integer> earlier =
        start(
            BULK,
            () -> {
              query(source);
              held.addAll(take(source, 1, URGENT));
              return query(source);
            });
    Caller.until(() -> !held.isEmpty());
    earlier.inLineOf(source);

    Rig.closeAll(held);

    assertThat(earlier.join()).isOne();
  }

  @Test
  void aTimeoutOrAnInterruptDoesNotOpenTheReserve() throws Exception {
    pool.setConnectionTimeout(Rig.SHORT_TIMEOUT.toMillis());
    RankedDataSource source = ranked(2).reserve(1, URGENT);
    List<Connection> held = take(source, 1, BULK);
    PoolKind.HIKARI.awaitFull(pool);

    assertThatThrownBy(start(BULK, () -> query(source))::join)
        .cause()
        .isInstanceOf(SQLTransientConnectionException.class)
        .hasMessageContainingAll("timed out after", "idle=1", "for more urgent callers");
    Callable<String> interrupted =
        () -> {
          Thread.currentThread().interrupt();
          return Outcome.of(() -> query(source));
        };
    assertThat(start(BULK, interrupted).join()).endsWith("InterruptedException, interrupted");
    Rig.closeAll(held);
  }

  @Test
  void bulkWorkIsNotStarved() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, URGENT);
    AtomicBoolean isOver = new AtomicBoolean();
    for (int i = 0; i < 8; i++) {
      Callable<Boolean> flood =
          () -> {
            while (!isOver.get()) {
              query(source);
            }
            return true;
          };
      callers.add(start(URGENT, flood).inLineOf(source));
    }
    Caller<Integer> bulk = start(BULK, () -> query(source)).inLineOf(source);

    Rig.closeAll(held);

    assertThat(bulk.join()).isOne();
    isOver.set(true);
    joinAll();
  }

  @Test
  void aQuietFlowPassesTheBacklogOfAnother() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, BULK);
    Gate gate = Gate.of(s, Priority.direct(URGENT));
    for (String flow : List.of("flood", "flood", "flood", "flood", "quiet")) {
      callers.add(start(URGENT, () -> inside(gate, flow, borrowAs(flow, source))).inLineOf(source));
    }

    Rig.closeAll(held);
    joinAll();

    assertThat(served).startsWith("flood", "quiet");
  }

  @Test
  void aFlowIsChargedForTheTimeThatItHeldAConnection() throws Exception {
    RankedDataSource source = ranked(1);
    Gate gate = Gate.of(s, Priority.direct(URGENT));
    Connection held = start(URGENT, () -> inside(gate, "costly", source::getConnection)).join();
    for (String flow : List.of("costly", "other")) {
      callers.add(start(URGENT, () -> inside(gate, flow, borrowAs(flow, source))).inLineOf(source));
    }

    held.close();
    joinAll();

    assertThat(served).containsExactly("other", "costly");
  }

  @Test
  void waitersShowInTheSnapshotAndTheDump() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, BULK);
    queue("one", BULK, source);
    queue("two", BULK + 1, source);
    queue("urgent", URGENT, source);

    assertThat(bulkBand().waitingForPermits()).isEqualTo(2);
    assertThat(bulkBand().oldestPermitWaitNanos()).isPositive();
    assertThat(source.waiting()).isEqualTo(3);
    assertThat(s.dump()).contains("a duppy.jdbc.RankedDataSource");

    Rig.closeAll(held);
    joinAll();
    assertThat(bulkBand().waitingForPermits()).isZero();
    assertThat(source.waiting()).isZero();
  }

  @Test
  void aLineForConnectionsShutsTheBandsGate() throws Exception {
    RankedDataSource source = ranked(1);
    Gate gate = Gate.of(s, Priority.direct(BULK));
    Connection held = start(BULK, () -> inside(gate, null, source::getConnection)).join();
    callers.add(start(BULK, () -> inside(gate, null, borrowAs("inside", source))).inLineOf(source));

    callers.add(start(BULK, () -> inside(gate, null, borrowAs("outside", source))));
    Caller.until(() -> bulkBand().waiting() + bulkBand().waitingForPermits() == 2);

    assertThat(bulkBand().waiting()).isOne();
    held.close();
    joinAll();
    assertThat(served).containsExactly("inside", "outside");
  }

  @Test
  void aWaiterIsServedWhenThePoolGrows() throws Exception {
    RankedDataSource source = ranked(1);
    List<Connection> held = take(source, 1, BULK);
    queue("waiter", BULK, source);

    pool.setMaximumPoolSize(2);
    joinAll();

    assertThat(served).containsExactly("waiter");
    Rig.closeAll(held);
  }

  @Test
  void aConnectionThatIsEvictedAndClosedLaterFreesOnePermit() throws Exception {
    RankedDataSource source = ranked(2);
    List<Connection> held = take(source, 2, BULK);
    Connection evicted = held.removeLast();
    pool.evictConnection(evicted);
    held.addAll(take(source, 1, BULK));
    WayBack.closeEvicted(evicted);

    Caller<Integer> next = start(BULK, () -> query(source));
    Caller.until(() -> next.waitsFor(source) || PoolKind.HIKARI.waiters(pool) > 0);

    assertThat(PoolKind.HIKARI.waiters(pool)).isZero();
    Rig.closeAll(held);
    assertThat(next.join()).isOne();
  }

  @Test
  void theLookoutLeavesWhenNobodyWaitsAndComesBack() throws Exception {
    RankedDataSource source = ranked(1);
    for (String name : List.of("first", "second")) {
      Caller.until(() ->
          Thread.getAllStackTraces().keySet().stream()
              .noneMatch(thread -> thread.getName().equals("duppy-jdbc")));
      List<Connection> held = take(source, 1, BULK);
      queue(name, BULK, source);
      Rig.closeAll(held);
      joinAll();
    }

    assertThat(served).containsExactly("first", "second");
  }
}
