package duppy.integration.scheduler.computations;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Computation;
import duppy.api.Event;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parks that cannot be made, and parks as other tools see them. */
@Timeout(20)
class ParkingLimitsTest extends BothEngines {
  private static volatile Runnable initializer;

  @Test
  void aStackOverflowInsideAParkFailsThatComputationAlone() {
    start("domains:1");
    List<Runnable> parks =
        List.of(
            () -> s.reschedule(immediate()),
            () -> s.reschedule(direct(1), ofNanos(20_000)),
            () -> s.suspend(direct(1), Runnable::run),
            () -> s.call(direct(2), () -> true));
    for (Runnable park : parks) {
      // The first call loads classes, which an overflow would leave broken for good.
      s.spawn(direct(0), Executors.callable(park)).join();
      List<Computation<Integer>> deep =
          List.of(
              s.spawn(immediate(), () -> parkAtTheDeepest(park, 0, new int[1])),
              s.spawn(immediate(), () -> parkAtTheDeepest(park, 0, new int[1])));
      assertThat(deep).map(Computation::join).containsExactly(1, 1);
    }
    runOne(direct(0));
    assertThat(s.snapshot().waiting()).isZero();
  }

  /**
   * Overflows the stack, and tries {@code park} on the way back, ever more seldom, until it fits.
   */
  @SuppressWarnings("InfiniteRecursion")
  private static int parkAtTheDeepest(Runnable park, int depth, int[] tries) {
    try {
      return parkAtTheDeepest(park, depth + 1, tries);
    } catch (StackOverflowError full) {
      if (tries[0]++ > 150 && depth % 500 != 0) {
        throw full;
      }
      park.run();
      return 1;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aParkInAClassInitializerThrowsAndHoldsUpNoOtherUserOfTheClass(boolean inOneBatch)
      throws Exception {
    build(on("domains:1"));
    initializer = () -> trace.add("" + catchThrowable(() -> s.reschedule(immediate(), LONG)));
    Class<?> fresh = freshCopyOf(Initialized.class);
    Callable<Object> useClass =
        () -> {
          if (inOneBatch) {
            s.reschedule(immediate());
          }
          MethodHandles.lookup().ensureInitialized(fresh);
          return s.await(Event.delay(ofMillis(1)));
        };
    List<Computation<?>> both =
        List.of(s.spawn(immediate(), useClass), s.spawn(immediate(), useClass));
    s.start();
    both.forEach(Computation::join);
    assertThat(trace).singleElement().asString().contains("IllegalStateException", "pinned");
  }

  @Test
  void aThreadDumpShowsWhatAParkedComputationWaitsFor() {
    start("domains:1");
    CompletableFuture<Thread> own = new CompletableFuture<>();
    s.spawn(direct(0), () -> own.complete(Thread.currentThread()) && parkForever());
    Thread thread = own.join();
    awaitWaiting(1);
    runOne(direct(0));
    assertThat(thread.getState()).isEqualTo(Thread.State.WAITING);
    assertThat(LockSupport.getBlocker(thread)).isEqualTo(Event.delay(LONG));
    assertThat(thread.getStackTrace()).anyMatch(frame -> frame.toString().contains("parkForever"));
  }

  @Test
  void takingStacksAndInterruptingLosesNoResume() {
    start("domains:1");
    CompletableFuture<Thread> own = new CompletableFuture<>();
    Computation<Integer> rounds =
        s.spawn(
            direct(0),
            () -> {
              own.complete(Thread.currentThread());
              int round = 0;
              for (; round < 3_000; round++) {
                s.suspend(direct(0), resumer -> s.submit(direct(0), resumer));
              }
              return round;
            });
    Thread thread = own.join();
    while (!rounds.result().isDone()) {
      var _ = thread.getStackTrace();
      thread.interrupt();
    }
    assertThat(rounds.join()).isEqualTo(3_000);
  }

  /** A class is initialized once, and each test needs one that has not been. */
  private static Class<?> freshCopyOf(Class<?> original) throws Exception {
    try (InputStream bytes =
        original.getResourceAsStream("/" + original.getName().replace('.', '/') + ".class")) {
      return MethodHandles.lookup().defineHiddenClass(bytes.readAllBytes(), false).lookupClass();
    }
  }

  static void runInitializer() {
    initializer.run();
  }

  static final class Initialized {
    static {
      runInitializer();
    }

    private Initialized() {}
  }
}
