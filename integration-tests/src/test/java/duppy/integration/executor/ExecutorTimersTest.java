package duppy.integration.executor;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ExecutorTimersTest extends ExecutorFixture {
  @Test
  void aDelayedTaskNeverRunsEarly() throws Exception {
    Duration before = scheduler.now();
    ScheduledFuture<Duration> ranAt = executor.schedule(scheduler::now, 30, MILLISECONDS);
    assertThat(ranAt.get()).isGreaterThanOrEqualTo(before.plusMillis(30));
    assertThat(ranAt.getDelay(NANOSECONDS)).isNotPositive();
  }

  @Test
  void extremeDelaysNeitherOverflowNorLoseTheirOrder() throws Exception {
    ScheduledFuture<?> overdue = executor.schedule(() -> {}, Long.MIN_VALUE, DAYS);
    ScheduledFuture<?> tomorrow = executor.schedule(() -> {}, 1, DAYS);
    ScheduledFuture<?> never = executor.schedule(() -> {}, Long.MAX_VALUE, DAYS);
    overdue.get();
    assertThat(tomorrow.getDelay(HOURS)).isBetween(23L, 24L);
    assertThat(overdue.compareTo(never)).isNegative();
    assertThat(never.compareTo(tomorrow)).isPositive();
    assertThat(executor.shutdownNow()).hasSize(2);
  }

  @Test
  void aPeriodicTaskRepeatsWithoutOverlapUntilItIsCancelled() throws Exception {
    ScheduledExecutorService threaded = scheduler.executor(Priority.threaded(5));
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    CountDownLatch runs = new CountDownLatch(500);
    Runnable overdue =
        () -> {
          most.accumulateAndGet(inside.incrementAndGet(), Math::max);
          runs.countDown();
          Thread.yield();
          inside.decrementAndGet();
        };
    ScheduledFuture<?> periodic = threaded.scheduleAtFixedRate(overdue, 0, 1, NANOSECONDS);
    runs.await();
    assertThat(periodic.cancel(false)).isTrue();
    threaded.close();
    assertThat(most).hasValue(1);
  }

  @Test
  void aPeriodicTaskThatThrowsEndsAndIsReported() throws Exception {
    RuntimeException thrown = new RuntimeException("bug");
    AtomicInteger runs = new AtomicInteger();
    Runnable thirdThrows =
        () -> {
          if (runs.incrementAndGet() == 3) {
            throw thrown;
          }
        };
    ScheduledFuture<?> periodic = executor.scheduleWithFixedDelay(thirdThrows, 0, 1, MILLISECONDS);
    assertThatThrownBy(periodic::get).hasCause(thrown);
    assertThat(errors.take()).isSameAs(thrown);
    assertThat(executor.shutdownNow()).isEmpty();
    assertThat(runs).hasValue(3);
  }

  @Test
  void aCancelledOrRefusedTaskGivesUpItsPlaceAtOnce() {
    try (Scheduler<Priority> limited =
        Scheduler.standard().pool("domains:1").maxPending(1).build()) {
      ScheduledExecutorService timers = limited.executor(DIRECT);
      ScheduledFuture<?> first = timers.schedule(() -> {}, 1, DAYS);
      assertThatThrownBy(() -> timers.execute(() -> {}))
          .isInstanceOf(RejectedExecutionException.class);
      first.cancel(false);
      timers.submit(() -> {}).cancel(false);
      timers.scheduleAtFixedRate(() -> {}, 1, 1, DAYS).cancel(false);
      timers.shutdown();
      assertThat(timers.isTerminated()).isTrue();
    }
  }

  @Test
  void submitReturnsScheduledFuturesAsTheJdksPoolDoes() throws Exception {
    List<Future<?>> futures =
        List.of(executor.submit(() -> {}), executor.submit(() -> {}, 1), executor.submit(() -> 2));
    assertThat(futures)
        .allMatch(future -> ((ScheduledFuture<?>) future).getDelay(TimeUnit.DAYS) == 0);
    assertThat(futures.get(1).get()).isEqualTo(1);
    assertThat(futures.get(2).get()).isEqualTo(2);
  }

  @Test
  void aShutdownCancelsARunningPeriodicTaskOnceItsRunHasEnded() throws Exception {
    Future<?> periodic = executor.scheduleAtFixedRate(blocker, 0, 1, TimeUnit.MILLISECONDS);
    blocker.started.await();
    executor.shutdown();
    assertThat(periodic.isDone()).isFalse();
    blocker.release.countDown();
    assertThat(executor.awaitTermination(1, TimeUnit.DAYS)).isTrue();
    assertThat(periodic.isCancelled()).isTrue();
  }
}
