package duppy.integration.executor;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Wrapper;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ExecutorLifecycleTest extends ExecutorFixture {
  @Test
  void shutdownFinishesAcceptedTasksEndsPeriodicOnesAndSparesTheScheduler() throws Exception {
    occupyWorker();
    Future<String> queued = executor.submit(() -> "queued");
    Future<String> delayed = executor.schedule(() -> "delayed", 10, MILLISECONDS);
    Future<?> periodic = executor.scheduleAtFixedRate(() -> {}, 1, 1, DAYS);
    executor.shutdown();
    assertThat(executor.isShutdown()).isTrue();
    assertThat(periodic.isCancelled()).isTrue();
    assertThatThrownBy(() -> executor.execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(executor.awaitTermination(5, MILLISECONDS)).isFalse();
    blocker.release.countDown();
    assertThat(executor.awaitTermination(1, DAYS)).isTrue();
    assertThat(List.of(queued.resultNow(), delayed.resultNow()))
        .containsExactly("queued", "delayed");
    assertThat(scheduler.executor(DIRECT).submit(() -> "alive").get()).isEqualTo("alive");
  }

  @Test
  void anIdleExecutorIsNotTerminatedUntilItIsShutDown() throws Exception {
    assertThat(executor.awaitTermination(5, MILLISECONDS)).isFalse();
    assertThat(executor.isShutdown()).isFalse();
    executor.shutdown();
    assertThat(executor.isTerminated()).isTrue();
  }

  @Test
  void shutdownNowInterruptsItsOwnTasksAndReturnsThoseThatNeverStarted() throws Exception {
    occupyWorker();
    AtomicInteger runs = new AtomicInteger();
    Runnable plain = runs::incrementAndGet;
    executor.execute(plain);
    Future<?> delayed = executor.schedule(plain, 1, DAYS);
    Future<Boolean> bystander = scheduler.executor(DIRECT).submit(Thread::interrupted);
    assertThat(executor.shutdownNow()).containsExactly(plain, (Runnable) delayed);
    assertThat(executor.awaitTermination(1, DAYS)).isTrue();
    assertThat(blocker.interrupted.getCount()).isZero();
    assertThat(bystander.get()).isFalse();
    assertThat(runs).hasValue(0);
  }

  @Test
  void aPeriodicTaskThatIsRunningAtShutdownNowEndsCancelled() throws Exception {
    Future<?> periodic = executor.scheduleAtFixedRate(blocker, 0, 1, MILLISECONDS);
    blocker.started.await();
    executor.shutdownNow();
    assertThat(executor.awaitTermination(1, DAYS)).isTrue();
    assertThat(periodic.isCancelled()).isTrue();
  }

  @Test
  void closeWaitsForTasksAndAnInterruptTurnsItIntoShutdownNow() throws Exception {
    ExecutorService other = scheduler.executor(DIRECT);
    Future<String> task = other.submit(() -> "done");
    other.close();
    assertThat(task.resultNow()).isEqualTo("done");

    occupyWorker();
    Thread.currentThread().interrupt();
    executor.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(blocker.interrupted.getCount()).isZero();
    assertThat(executor.isTerminated()).isTrue();
  }

  @Test
  void everyTaskThatRacesWithShutdownNowIsRefusedReturnedOrRun() throws Exception {
    for (int round = 0; round < 300; round++) {
      ExecutorService racing = scheduler.executor(DIRECT);
      AtomicInteger runs = new AtomicInteger();
      CountDownLatch busy = new CountDownLatch(20);
      FutureTask<Integer> accepted =
          new FutureTask<>(() -> {
            int count = 0;
            try {
              for (; count < 2_000; count++) {
                racing.execute(runs::incrementAndGet);
                busy.countDown();
              }
              return count;
            } catch (RejectedExecutionException shutDown) {
              return count;
            }
          });
      Thread.ofPlatform().start(accepted);
      busy.await();
      int returned = racing.shutdownNow().size();
      assertThat(racing.awaitTermination(1, DAYS)).isTrue();
      assertThat(runs.get() + returned).isEqualTo(accepted.get());
    }
  }

  @Test
  void stoppingTheSchedulerCancelsWhatHasNotStarted() throws Exception {
    Future<?> delayed = executor.schedule(() -> {}, 1, DAYS);
    Future<?> periodic = executor.scheduleWithFixedDelay(() -> {}, 1, 1, DAYS);
    scheduler.stop();
    assertThat(List.of(delayed, periodic)).allMatch(Future::isCancelled);
    assertThat(executor.isTerminated()).isTrue();
    assertThatThrownBy(() -> executor.execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void stoppingTheSchedulerWakesEveryoneWhoWaitsOnItsExecutors() throws Exception {
    Scheduler<Priority> unstarted = Scheduler.standard().pool("domains:1").build();
    List<Callable<String>> tasks = List.of(() -> "never");
    Future<Boolean> termination =
        blocked(() -> unstarted.executor(DIRECT).awaitTermination(1, DAYS));
    Future<List<Future<String>>> all = blocked(() -> unstarted.executor(DIRECT).invokeAll(tasks));
    Future<String> any = blocked(() -> unstarted.executor(DIRECT).invokeAny(tasks));
    unstarted.stop();
    assertThat(termination.get()).isTrue();
    assertThat(all.get()).singleElement().matches(Future::isCancelled);
    assertThatThrownBy(any::get).hasRootCauseInstanceOf(CancellationException.class);
  }

  @Test
  void aWrapperThatRefusesToRunATaskDoesNotLeaveItsFutureHanging() throws Exception {
    Wrapper<Priority> refusing =
        new Wrapper<>() {
          @Override
          public <T> Callable<T> wrap(Priority priority, Callable<T> body) {
            return () -> {
              throw new IllegalStateException("no tenant");
            };
          }
        };
    try (Scheduler<Priority> guarded =
        Scheduler.standard().pool("domains:1").wrapper(refusing).onError((_, _) -> {}).build()) {
      guarded.start();
      Future<String> task = guarded.executor(DIRECT).submit(() -> "never");
      assertThatThrownBy(task::get).isInstanceOf(CancellationException.class);
    }
  }

  /** Starts {@code call} on a new thread, and returns once that thread waits. */
  private static <T> Future<T> blocked(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = Thread.ofPlatform().daemon().start(task);
    while (thread.getState() == Thread.State.RUNNABLE
        || thread.getState() == Thread.State.BLOCKED) {
      Thread.yield();
    }
    return task;
  }
}
