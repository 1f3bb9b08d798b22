package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.internal.ivar.Cell;
import duppy.api.internal.ivar.Subscription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class IVarTest {
  private final QueuedExecutor executor = new QueuedExecutor();
  private final IVar<String> cell = IVar.on(executor);
  private final List<Object> seen = new ArrayList<>();
  private final IOException failure = new IOException("disk");

  @Test
  void aSecondWriteIsAnErrorAndChangesNothing() {
    cell.fill("first");
    assertThatIllegalStateException().isThrownBy(() -> cell.fill("second"));
    assertThatIllegalStateException().isThrownBy(() -> cell.fail(failure)).withCause(failure);
    assertThat(cell.join()).isEqualTo("first");
  }

  @Test
  void onlyCellsMadeByOnAcceptAWrite() {
    IVar<String> full = IVar.on(executor);
    full.fill("x");
    for (IVar<String> derived :
        List.of(
            cell.map(x -> x),
            cell.bind(IVar::of),
            cell.recover(IVar::failed),
            full.bind(_ -> cell),
            IVar.of(1).bind(_ -> cell),
            IVar.firstOf(List.of(cell)),
            Cell.<String>readOnly(executor))) {
      assertThatThrownBy(() -> derived.fill("x")).hasMessageContaining("read-only");
      assertThatThrownBy(() -> derived.fail(failure)).hasMessageContaining("read-only");
      assertThat(derived.isDone()).isFalse();
    }
  }

  @Test
  void aValueMayBeNullOrACellOrAThrowable() {
    assertThat(IVar.of(null).join()).isNull();
    assertThat(IVar.of(cell).join()).isSameAs(cell);
    assertThat(IVar.of(1).map(_ -> cell).join()).isSameAs(cell);
    assertThat(IVar.of(failure).join()).isSameAs(failure);
  }

  @Test
  void oneFillRunsItsCallbacksAsOneTaskOldestFirst() {
    cell.addCallback(_ -> seen.add(1));
    cell.map(_ -> seen.add(2));
    cell.addCallback(_ -> seen.add(3));
    cell.fill("x");
    assertThat(seen).isEmpty();
    assertThat(executor.tasks).hasSize(1);
    executor.tasks.remove().run();
    assertThat(seen).containsExactly(1, 2, 3);
  }

  @Test
  void onAFullCellCallbacksRunInPlace() {
    cell.fill("x");
    cell.addCallback(seen::add);
    assertThat(seen).containsExactly("x");
    assertThat(cell.bind(x -> IVar.of(x + "y")).join()).isEqualTo("xy");
    assertThat(executor.tasks).isEmpty();
  }

  @Test
  void aFailureSkipsMapAndBindUntilItIsRecovered() {
    IVar<String> chain = cell.map(x -> "map").bind(x -> IVar.of("bind"));
    chain.addCallback(_ -> seen.add("value only"));
    chain.addCallback(seen::add, seen::add);
    IVar<String> recovered = chain.recover(cause -> IVar.of(cause.getMessage()));
    cell.fail(failure);
    executor.runAll();
    assertThat(seen).containsExactly(failure);
    assertThat(recovered.join()).isEqualTo("disk");
    assertThat(recovered.recover(_ -> IVar.of("again")).join()).isEqualTo("disk");
  }

  @Test
  void joinThrowsAsCompletableFutureDoes() {
    assertThatThrownBy(IVar.failed(failure)::join)
        .isInstanceOf(CompletionException.class)
        .hasCause(failure);
    CompletionException wrapped = new CompletionException(failure);
    assertThatThrownBy(IVar.failed(wrapped)::join).isSameAs(wrapped);
    assertThatThrownBy(IVar.failed(new CancellationException())::join)
        .isInstanceOf(CancellationException.class);
  }

  @Test
  void aBindThatThrowsOrReturnsNullFailsItsResultOnFullAndPendingCells() {
    AssertionError thrown = new AssertionError("bug");
    for (IVar<String> source : List.of(IVar.of("x"), cell)) {
      IVar<Object> threw =
          source.bind(_ -> {
            throw thrown;
          });
      IVar<Object> gaveNull = source.bind(_ -> null);
      if (!source.isDone()) {
        source.fill("x");
        executor.runAll();
      }
      assertThatThrownBy(threw::join).hasCause(thrown);
      assertThatThrownBy(gaveNull::join).cause().hasMessageContaining("IVar.of(null)");
    }
  }

  @Test
  void aCallbackThatThrowsSparesTheOthersAndFailsTheTask() {
    RuntimeException first = new RuntimeException("first");
    RuntimeException second = new RuntimeException("second");
    cell.addCallback(_ -> raise(first));
    cell.addCallback(_ -> raise(first));
    cell.addCallback(_ -> raise(second));
    cell.addCallback(seen::add);
    cell.fill("x");
    assertThatThrownBy(executor::runAll).isSameAs(first).hasSuppressedException(second);
    assertThat(seen).containsExactly("x");
    assertThatThrownBy(() -> cell.addCallback(_ -> raise(second))).isSameAs(second);
  }

  @Test
  void aCallbackThatThrowsOnTheFillingThreadRunsOnceAndGoesToItsHandler() throws Exception {
    RuntimeException thrown = new RejectedExecutionException("from the callback");
    IVar<String> direct = IVar.on(Runnable::run);
    direct.addCallback(_ -> raise(thrown));
    direct.addCallback(seen::add);
    Thread.ofPlatform()
        .uncaughtExceptionHandler((_, uncaught) -> seen.add(uncaught))
        .start(() -> {
          direct.fill("x");
          seen.add("fill returned");
        })
        .join();
    assertThat(seen).containsExactly("x", thrown, "fill returned");
  }

  @Test
  void rejectedCallbacksRunOnTheFillingThread() {
    Executor rejecting = _ -> raise(new RejectedExecutionException());
    IVar<Integer> source = IVar.on(rejecting);
    source.map(x -> x + 1).addCallback(seen::add);
    source.fill(1);
    assertThat(seen).containsExactly(2);
  }

  @Test
  void callbacksOutliveAnExecutorThatBreaks() throws InterruptedException {
    RuntimeException failure = new IllegalStateException("The executor fails on purpose.");
    IVar<Integer> source =
        IVar.on(_ -> {
          throw failure;
        });
    source.addCallback(seen::add);
    Thread.ofPlatform()
        .uncaughtExceptionHandler((_, reported) -> seen.add(reported))
        .start(() -> source.fill(1))
        .join();
    assertThat(seen).containsExactly(failure, 1);
  }

  @Test
  void linkedCellsKeepTheirOwnExecutorsAndOrder() {
    QueuedExecutor other = new QueuedExecutor();
    IVar<String> inner = IVar.on(other);
    IVar<String> outer = cell.bind(_ -> inner);
    inner.addCallback(_ -> seen.add("inner 1"));
    outer.addCallback(_ -> seen.add("outer 1"));
    cell.fill("go");
    executor.runAll();
    inner.addCallback(_ -> seen.add("inner 2"));
    outer.addCallback(_ -> seen.add("outer 2"));
    inner.fill("x");
    assertThat(executor.tasks).hasSize(1);
    assertThat(other.tasks).hasSize(1);
    executor.runAll();
    other.runAll();
    assertThat(seen).containsExactly("outer 1", "outer 2", "inner 1", "inner 2");
    assertThatIllegalStateException().isThrownBy(() -> inner.fill("again"));
  }

  @Test
  void aChainThatRunsInPlaceStopsAtAStepOfAnotherExecutor() {
    IVar<String> direct = IVar.on(Runnable::run);
    IVar<String> inner = direct.map(x -> x + "1").map(x -> x + "2");
    cell.fill("go");
    IVar<String> outer = cell.bind(_ -> inner).map(x -> x + "3");
    direct.fill("x");
    assertThat(inner.join()).isEqualTo("x12");
    assertThat(outer.isDone()).isFalse();
    executor.runAll();
    assertThat(outer.join()).isEqualTo("x123");
  }

  @Test
  void aBindOnACellWithNoExecutorTakesThatOfTheNextCellAtAnyDepth() {
    nest(100).addCallback(seen::add);
    cell.fill("x");
    assertThat(seen).isEmpty();
    executor.runAll();
    assertThat(seen).containsExactly("x");
  }

  private IVar<String> nest(int depth) {
    return depth == 0 ? cell : IVar.of(depth - 1).bind(this::nest);
  }

  @Test
  void bindsThatWaitForEachOtherFail() {
    List<IVar<String>> ring = new ArrayList<>();
    for (int i = 1; i <= 3; i++) {
      int next = i % 3;
      ring.add(cell.bind(_ -> ring.get(next)));
    }
    cell.fill("go");
    executor.runAll();
    for (IVar<String> member : ring) {
      assertThat(member.isDone()).isTrue();
      assertThatThrownBy(member::join).cause().hasMessageContaining("its own result");
    }
  }

  @Test
  void theFillItselfRunsAReleaseBeforeItHandsOverCallbacks() {
    Cell<String> source = Cell.readOnly(_ -> seen.add("handed over"));
    source.addCallback(_ -> {});
    Subscription early = source.subscribe(() -> seen.add("released"));
    source.complete("x");
    Subscription late = source.subscribe(() -> seen.add("at once"));
    assertThat(seen).containsExactly("released", "handed over", "at once");
    assertThat(early.cancel()).isFalse();
    assertThat(late.cancel()).isFalse();
  }

  @Test
  void aSubscriptionCanBeCancelledAfterItsCellWasLinked() {
    Cell<String> inner = Cell.readOnly(executor);
    List<Subscription> subscriptions = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d", "e")) {
      subscriptions.add(inner.subscribe(() -> seen.add(name)));
    }
    IVar<String> outer = cell.bind(_ -> inner);
    cell.fill("go");
    executor.runAll();
    for (int index : new int[] {0, 2, 4}) {
      assertThat(subscriptions.get(index).cancel()).isTrue();
      assertThat(subscriptions.get(index).cancel()).isFalse();
    }
    inner.complete("x");
    assertThat(seen).containsExactly("b", "d");
    assertThat(outer.join()).isEqualTo("x");
  }

  private static void raise(RuntimeException exception) {
    throw exception;
  }
}
