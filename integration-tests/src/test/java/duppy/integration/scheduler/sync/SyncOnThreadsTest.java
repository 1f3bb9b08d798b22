package duppy.integration.scheduler.sync;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Body;
import duppy.api.Priority;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.integration.scheduler.fixtures.RankedFixture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Permits and mutexes on the real clock, among computations, ranked threads and outside threads.
 */
@ParameterizedClass
@ValueSource(strings = {"mounted", "portable"})
class SyncOnThreadsTest extends RankedFixture {
  @Parameter String engine;

  private int guarded;

  @Override
  public String engine() {
    return engine;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChainOfStarvedHoldersRunsForAnUrgentWaiter(boolean onThreads) {
    start("domains:1");
    BiConsumer<Priority, Runnable> begin =
        (priority, body) -> {
          if (onThreads) {
            ranked(priority, body::run);
          } else {
            s.spawn(priority, Executors.callable(body));
          }
        };
    Mutex outer = Mutex.of(s);
    Mutex inner = Mutex.of(s);
    Permits go = Permits.of(s, 0);
    begin.accept(
        direct(61),
        () -> {
          inner.acquire();
          go.acquire();
          s.reschedule(direct(61), ofMillis(1));
          trace.add("inner");
          inner.release();
        });
    awaitWaiting(1);
    begin.accept(
        direct(60),
        () -> {
          outer.acquire();
          inner.acquire();
          trace.add("outer");
          outer.release();
        });
    awaitWaiting(2);
    flood(direct(20), flag());
    s.submit(direct(30), note("starved"));
    go.release();
    begin.accept(
        direct(0),
        () -> {
          outer.acquire();
          trace.add("urgent");
        });
    awaitTrace(3);
    assertThat(trace).containsExactly("inner", "outer", "urgent");
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains:2", "threads:2"})
  void everyKindOfWaiterIsExcludedAndNoneIsLost(String pool) throws Exception {
    start(pool);
    Mutex mutex = Mutex.of(s);
    Permits permits = Permits.of(s, 3);
    AtomicInteger entries = new AtomicInteger();
    CountDownLatch ended = new CountDownLatch(12);
    Runnable body =
        () -> {
          for (int round = 0; round < 300; round++) {
            permits.acquire();
            if (mutex.tryAcquire(ofNanos(round * 1_000L))) {
              int before = guarded;
              Thread.yield();
              guarded = before + 1;
              entries.incrementAndGet();
              mutex.release();
            }
            permits.release();
          }
          ended.countDown();
        };
    for (int i = 0; i < 12; i++) {
      Priority priority = i % 2 == 0 ? direct(5 * i) : threaded(5 * i);
      if (i % 3 == 0) {
        Thread.ofPlatform().daemon().start(body);
      } else if (i % 3 == 1 || pool.startsWith("threads")) {
        s.spawn(priority, Executors.callable(body));
      } else {
        ranked(priority, body::run);
      }
    }
    ended.await();
    assertThat(guarded).isPositive().isEqualTo(entries.get());
    assertThat(Stream.generate(permits::tryAcquire).limit(4))
        .containsExactly(true, true, true, false);
  }

  @Test
  void aStarvedHolderOfAPermitRunsForAnUrgentThread() throws Exception {
    start("domains:1");
    Permits permits = Permits.of(s, 1);
    flood(direct(20), flag());
    ranked(
        direct(10),
        () -> {
          permits.acquire();
          trace.add("held");
          s.reschedule(direct(60));
          permits.release();
        });
    awaitTrace(1);
    assertThat(ranked(direct(0), permits::acquire).join(ofSeconds(5))).isTrue();
  }

  @Test
  void anInterruptEndsTheWaitOfAnyThreadAndSoDoesAStop() throws Exception {
    start("domains:1");
    Permits permits = Permits.of(s, 0);
    Runnable await =
        () -> trace.add(catchThrowable(permits::acquire).getMessage() + Thread.interrupted());
    Thread stopped = awaitBlocked(Thread.ofPlatform().daemon().start(await));
    Thread outside = awaitBlocked(Thread.ofPlatform().daemon().start(await));
    List.of(outside, waiting(direct(0), await::run), waitingTask(threaded(0), await::run))
        .forEach(Thread::interrupt);
    awaitTrace(3);
    assertThat(trace).containsOnly("The thread was interrupted.true");
    s.stop();
    stopped.join();
    assertThat(trace).endsWith("The scheduler stopped.false");
  }

  @Test
  void aTimeoutReachesTheWaitsOfACall() {
    start("domains:2");
    Permits none = Permits.of(s, 0);
    Permits plenty = Permits.of(s, 1);
    List<Runnable> functions =
        List.of(
            none::acquire,
            () -> {
              while (true) {
                plenty.acquire();
                plenty.release();
              }
            });
    for (Runnable function : functions) {
      Body<Object, Exception> call = () -> s.call(threaded(5), Executors.callable(function)::call);
      assertThat(
              s.run(
                      direct(0),
                      () -> catchThrowable(() -> Scope.withTimeout(s, Duration.ofMillis(50), call)))
                  .join())
          .isInstanceOf(TimeoutException.class);
    }
  }

  @Test
  void aShieldKeepsAnInterruptFromTheWaitOfAnOutsideThread() throws Exception {
    start("domains:1");
    Permits permits = Permits.of(s, 0);
    Runnable cleanUp =
        () -> {
          Thread.currentThread().interrupt();
          s.shielded(
              LONG,
              () -> {
                permits.acquire();
                return trace.add("acquired");
              });
          trace.add("interrupted " + Thread.interrupted());
        };
    Thread outside = awaitBlocked(Thread.ofPlatform().daemon().start(cleanUp));
    permits.release();
    outside.join();
    assertThat(trace).containsExactly("acquired", "interrupted true");
  }
}
