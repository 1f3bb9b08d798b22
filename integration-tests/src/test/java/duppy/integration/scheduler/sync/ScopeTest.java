package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.EachCaller;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No fork outlives its scope, however that ends. */
class ScopeTest extends EachCaller {
  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "growing:1-2", "selective-domains:0-31,16-63"})
  void forksRunAtTheirOwnPrioritiesAndRunWaitsForThemAll(String pool) {
    start(pool);
    Permits go = Permits.of(s, 0);
    Caller<String> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  var first = scope.fork(immediate(), () -> s.currentPriority().orElseThrow());
                  var second = scope.fork(threaded(50), () -> s.currentPriority().orElseThrow());
                  scope.launch(direct(60), go::acquire);
                  return first.join() + " " + second.join();
                }));
    until(() -> s.dump().contains("waits for the forks of its scope"));
    assertThat(owner.outcome()).isNotDone();
    go.release();
    assertThat(owner.value()).isEqualTo(immediate() + " " + threaded(50));
  }

  @Test
  void theFirstFailureCancelsTheRestAndIsThrownWithLaterOnesSuppressed() {
    start("domains:1");
    IOException first = new IOException("first");
    IOException later = new IOException("later");
    Caller<Boolean> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  var sibling = scope.fork(direct(1), () -> parkAndNote("sibling"));
                  scope.launch(
                      direct(2),
                      () -> {
                        assertThatThrownBy(this::parkForever).isInstanceOf(Cancelled.class);
                        throw later;
                      });
                  scope.launch(
                      direct(20),
                      () -> {
                        throw first;
                      });
                  return sibling.join();
                }));
    assertThat(owner.failure()).isSameAs(first);
    assertThat(first.getSuppressed()).containsExactly(later);
    assertThat(trace).containsExactly("sibling");
    assertThat(s.snapshot().failures()).isZero();
  }

  @Test
  void cancellingTheOwnerCancelsTheTreeAndWaitsForIt() {
    start("domains:2");
    Caller<Object> owner =
        begin(() ->
            Scope.run(
                s,
                outer ->
                    outer.fork(
                        direct(20),
                        () ->
                            Scope.run(
                                s, inner -> inner.fork(threaded(30), () -> parkAndNote("leaf"))))));
    awaitWaiting(3);
    owner.cancel();
    assertThat(owner.failure()).isInstanceOf(Cancelled.class);
    assertThat(trace).containsExactly("leaf");
    awaitWaiting(0);
  }

  @Test
  void cancellingOneForkIsNoFailureOfTheScope() {
    start("domains:1");
    Caller<Integer> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  Computation<Boolean> loser = scope.fork(direct(1), () -> parkAndNote("loser"));
                  int winner = scope.fork(direct(2), () -> 7).join();
                  loser.cancel();
                  return winner;
                }));
    assertThat(owner.value()).isEqualTo(7);
    assertThat(trace).containsExactly("loser");
  }

  @Test
  void aForkThatWillNeverStartDoesNotWaitForASlot() {
    start(on("domains:1").maxBlocking(1));
    occupy(threaded(0));
    IOException failure = new IOException();
    Caller<Object> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  scope.launch(threaded(20), () -> trace.add("forked before the failure"));
                  scope.launch(
                      direct(20),
                      () -> {
                        throw failure;
                      });
                  assertThatThrownBy(this::parkForever).isInstanceOf(Cancelled.class);
                  return scope.launch(threaded(20), () -> trace.add("forked after it"));
                }));
    assertThat(owner.failure()).isSameAs(failure);
    assertThat(trace).isEmpty();
  }

  @Test
  void aLimitCountsForksAndNeverRefusesThem() {
    start(on("domains:1").maxPending(2));
    Caller<Boolean> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  for (int i = 0; i < 5; i++) {
                    scope.launch(direct(20), () -> trace.add("fork"));
                  }
                  return s.admits(direct(20));
                }));
    assertThat(owner.value()).isFalse();
    assertThat(trace).hasSize(5);
    until(() -> s.admits(direct(20)));
  }

  @Test
  void aResultThatIsNotReturnedIsClosed() {
    start("domains:1");
    AutoCloseable resource = () -> trace.add("closed");
    Caller<AutoCloseable> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  scope.fork(direct(20), () -> Integer.parseInt("no number"));
                  return resource;
                }));
    assertThat(owner.failure()).isInstanceOf(NumberFormatException.class);
    assertThat(trace).containsExactly("closed");
  }

  @Test
  void anEndedScopeRefusesForks() {
    start("domains:1");
    var ended = begin(() -> Scope.run(s, scope -> scope)).value();
    assertThatThrownBy(() -> ended.fork(direct(0), () -> 1))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("has ended");
  }

  @Test
  void aStopUnwindsTheForksBeforeTheirOwner() {
    start("domains:2");
    Caller<Object> owner =
        begin(() -> {
          try {
            return Scope.run(s, scope -> scope.fork(direct(20), () -> parkAndNote("fork")));
          } finally {
            trace.add("owner");
          }
        });
    awaitWaiting(2);
    s.stop();
    assertThat(owner.failure()).isInstanceOf(Cancelled.class);
    assertThat(trace).containsExactly("fork", "owner");
  }

  @Test
  void aStopFindsAForkThatCameAfterAllOthersHadEnded() {
    start("domains:1");
    Caller<Object> owner =
        begin(() ->
            Scope.run(
                s,
                scope -> {
                  scope.launch(direct(1), () -> {});
                  // On the one worker, this comes after the whole of that fork's end.
                  s.spawn(direct(2), () -> true).join();
                  return scope.fork(direct(20), () -> parkAndNote("fork"));
                }));
    until(() -> s.snapshot().counts().stream().anyMatch(c -> c.rank() == 20 && c.waiting() == 1));
    s.stop();
    assertThat(owner.failure()).isInstanceOf(Cancelled.class);
    assertThat(trace).containsExactly("fork");
  }
}
