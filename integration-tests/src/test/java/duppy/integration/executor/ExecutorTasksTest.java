package duppy.integration.executor;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Future.State;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ExecutorTasksTest extends ExecutorFixture {
  private final IOException failure = new IOException("disk");
  private final Callable<String> failing =
      () -> {
        throw failure;
      };
  private final Callable<String> blocking = Executors.callable(blocker, "released");

  @Test
  void tasksRunAtTheExecutorsRankAndThenInOrder() throws Exception {
    List<String> order = new ArrayList<>();
    occupyWorker();
    executor.execute(() -> order.add("first"));
    Future<?> last = executor.submit(() -> order.add("second"));
    scheduler.executor(Priority.direct(0)).execute(() -> order.add("urgent"));
    blocker.release.countDown();
    last.get();
    assertThat(order).containsExactly("urgent", "first", "second");
  }

  @Test
  void aFutureTellsItsState() throws Exception {
    occupyWorker();
    Future<String> cancelled = executor.submit(() -> "never");
    Future<String> failed = executor.submit(failing);
    Future<String> succeeded = executor.submit(() -> {}, "result");
    assertThat(succeeded.state()).isEqualTo(State.RUNNING);
    assertThat(cancelled.cancel(false)).isTrue();
    blocker.release.countDown();
    assertThat(succeeded.get()).isEqualTo("result");
    assertThat(List.of(cancelled.state(), failed.state(), succeeded.state()))
        .containsExactly(State.CANCELLED, State.FAILED, State.SUCCESS);
    assertThat(failed.exceptionNow()).isSameAs(failure);
    assertThat(succeeded.cancel(true)).isFalse();
  }

  @Test
  void aFailureOfExecuteGoesToOnError() throws Exception {
    RuntimeException thrown = new RuntimeException("bug");
    executor.execute(() -> {
      throw thrown;
    });
    assertThat(errors.take()).isSameAs(thrown);
    executor.close();
  }

  @Test
  void cancelInterruptsOnlyWhenAskedAndNotTheNextTask() throws Exception {
    Future<?> running = executor.submit(blocker);
    Future<Boolean> next = executor.submit(Thread::interrupted);
    blocker.started.await();
    assertThat(running.cancel(true)).isTrue();
    blocker.interrupted.await();
    assertThat(next.get()).isFalse();

    Blocker spared = new Blocker();
    Future<?> gentle = executor.submit(spared);
    spared.started.await();
    assertThat(gentle.cancel(false)).isTrue();
    spared.release.countDown();
    executor.close();
    assertThat(spared.interrupted.getCount()).isOne();
  }

  @Test
  void anInterruptThatRacesWithTheEndOfItsTaskNeverReachesTheNext() throws Exception {
    for (int round = 0; round < 4_000; round++) {
      ExecutorService victim = scheduler.executor(DIRECT);
      AtomicBoolean started = new AtomicBoolean();
      AtomicBoolean interruptSent = new AtomicBoolean();
      Future<?> racing = victim.submit(() -> started.set(true));
      Future<Boolean> next =
          executor.submit(() -> {
            yieldUntil(interruptSent);
            return Thread.interrupted();
          });
      yieldUntil(started);
      if (round % 2 == 0) {
        racing.cancel(true);
      } else {
        victim.shutdownNow();
      }
      interruptSent.set(true);
      assertThat(next.get()).isFalse();
    }
  }

  private static void yieldUntil(AtomicBoolean flag) {
    while (!flag.get()) {
      Thread.yield();
    }
  }

  @Test
  void invokeAllReturnsEveryOutcomeInOrder() throws Exception {
    List<Future<String>> futures = executor.invokeAll(List.of(() -> "a", failing, () -> "c"));
    assertThat(futures)
        .extracting(Future::state)
        .containsExactly(State.SUCCESS, State.FAILED, State.SUCCESS);
    assertThat(futures.getLast().resultNow()).isEqualTo("c");
  }

  @Test
  void aTimedInvokeAllCancelsWhatIsUnfinished() throws Exception {
    assertThat(executor.invokeAll(List.of(blocking, blocking), 20, MILLISECONDS))
        .hasSize(2)
        .allMatch(Future::isCancelled);
    executor.close();
  }

  @Test
  void invokeAnyReturnsASuccessAndInterruptsTheRest() throws Exception {
    Callable<String> winner =
        () -> {
          blocker.started.await();
          return "winner";
        };
    ExecutorService threaded = scheduler.executor(Priority.threaded(5));
    assertThat(threaded.invokeAny(List.of(failing, blocking, winner))).isEqualTo("winner");
    blocker.interrupted.await();
  }

  @Test
  void invokeAnyThrowsWhenAllFailOrTimeRunsOut() {
    assertThatThrownBy(() -> executor.invokeAny(List.of(failing, failing)))
        .isInstanceOf(ExecutionException.class)
        .hasCause(failure);
    assertThatThrownBy(() -> executor.invokeAny(List.of(blocking), 20, MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    executor.close();
  }

  @Test
  void badArgumentsAreRefused() {
    assertThatNullPointerException().isThrownBy(() -> executor.execute(null));
    assertThatNullPointerException().isThrownBy(() -> executor.submit((Runnable) null));
    assertThatNullPointerException().isThrownBy(() -> executor.schedule(failing, 1, null));
    assertThatNullPointerException()
        .isThrownBy(() -> executor.invokeAny(Arrays.asList(failing, null)));
    assertThatIllegalArgumentException().isThrownBy(() -> executor.invokeAny(List.of()));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> executor.scheduleAtFixedRate(blocker, 0, 0, DAYS));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> executor.scheduleWithFixedDelay(blocker, 0, -1, DAYS));
    assertThat(executor.shutdownNow()).isEmpty();
  }
}
