package duppy.integration.scheduler.computations;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.integration.scheduler.fixtures.Fixture;
import duppy.integration.scheduler.fixtures.OwnJvm;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules that keep mounting safe. Those whose breach harms the whole JVM run in their own. */
class MountedEngineTest extends Fixture {
  private static volatile Scheduler<Priority> forInitializer;

  @ParameterizedTest
  @ValueSource(strings = {"monitor", "deep stack", "inherited executor"})
  void theJvmSurvives(String hazard) throws Exception {
    assertThat(OwnJvm.run(Hazards.class, hazard)).isEqualTo(new OwnJvm.Result(0, "survived"));
  }

  @Test
  void aComputationRunsOnTheWorkerItself() {
    start("domains:1");
    assertThat(s.spawn(direct(0), () -> Thread.currentThread().toString()).join())
        .contains("worker-0");
  }

  @Test
  void aBlockingCallHoldsTheWorkerUntilTheComputationGoesOn() {
    start("domains:1");
    Computation<?> sleeper =
        s.spawn(
            direct(5),
            () -> {
              s.submit(direct(0), note("task"));
              Thread.sleep(5);
              return trace.add("slept");
            });
    sleeper.join();
    awaitTrace(2);
    assertThat(trace).containsExactly("slept", "task");
  }

  @Test
  void aThreadStartedInsideDoesNotKeepTheComputationReachable() {
    start("domains:1");
    Latch child = latch();
    Reference<Thread> own =
        s.spawn(
                direct(0),
                () -> {
                  Thread.startVirtualThread(child::pass);
                  return new WeakReference<>(Thread.currentThread());
                })
            .join();
    child.awaitArrival();
    awaitCollection(own);
  }

  @Test
  void aPinnedParkThrowsAndTheComputationCanParkAfterwards() {
    start("domains:1");
    forInitializer = s;
    Computation<Throwable> computation =
        s.spawn(
            direct(0),
            () -> {
              Throwable pinned = ParksInInitializer.THROWN;
              s.reschedule(direct(0), ofMillis(1));
              return pinned;
            });
    assertThat(computation.join())
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("pinned");
  }

  @Test
  void aResumeDuringRegistrationNeverRunsAComputationTwiceAtOnce() {
    start("domains:2");
    Computation<Integer> computation =
        s.spawn(
            direct(0),
            () -> {
              int rounds = 0;
              while (rounds < 50_000) {
                s.suspend(direct(0), resumer -> s.submit(direct(0), resumer));
                rounds++;
              }
              return rounds;
            });
    assertThat(computation.join()).isEqualTo(50_000);
  }

  private static final class ParksInInitializer {
    @SuppressWarnings("StaticAssignmentOfThrowable")
    static final Throwable THROWN =
        catchThrowable(() -> forInitializer.reschedule(direct(1), LONG));
  }

  static final class Hazards {
    private static final List<Priority> CLASSES = List.of(immediate(), direct(0), threaded(0));

    public static void main(String[] args) throws Exception {
      try (Scheduler<Priority> s = Scheduler.standard().pool("domains:2").build()) {
        s.start();
        switch (args[0]) {
          case "monitor" -> runUnderMonitors(s);
          case "deep stack" -> resumeDeepFromASmallThread(s);
          default -> useTheJdksPollers(s);
        }
      }
      System.out.print("survived");
    }

    private static void runUnderMonitors(Scheduler<Priority> s) throws Exception {
      Object callers = new Object();
      CountDownLatch done = new CountDownLatch(2_000);
      Runnable start =
          () -> {
            synchronized (callers) {
              s.run(direct(0), () -> hopHoldingAMonitor(s)).result().map(_ -> countDown(done));
            }
          };
      for (int i = 0; i < 1_000; i++) {
        start.run();
        s.submit(CLASSES.get(i % 3), start);
      }
      done.await();
    }

    private static boolean countDown(CountDownLatch latch) {
      latch.countDown();
      return true;
    }

    private static boolean hopHoldingAMonitor(Scheduler<Priority> s) {
      Object own = new Object();
      synchronized (own) {
        CLASSES.forEach(s::reschedule);
        return Thread.holdsLock(own);
      }
    }

    private static void resumeDeepFromASmallThread(Scheduler<Priority> s) throws Exception {
      CompletableFuture<Computation<Integer>> deep = new CompletableFuture<>();
      Thread.ofPlatform()
          .stackSize(160_000)
          .start(() -> deep.complete(s.run(direct(0), () -> descend(s, 2_000))));
      if (deep.get().join() != 2_000) {
        throw new AssertionError("Frames were lost.");
      }
    }

    private static int descend(Scheduler<Priority> s, int depth) {
      if (depth > 0) {
        return descend(s, depth - 1) + 1;
      }
      CLASSES.forEach(s::reschedule);
      return 0;
    }

    /** The JDK's pollers start with the first socket wait, here inside a computation. */
    private static void useTheJdksPollers(Scheduler<Priority> s) throws Exception {
      s.spawn(threaded(0), Hazards::readThatMustWait).join();
      s.stop();
      try (var virtual = Executors.newVirtualThreadPerTaskExecutor()) {
        virtual.submit(Hazards::readThatMustWait).get();
      }
    }

    private static int readThatMustWait() throws IOException {
      Thread reader = Thread.currentThread();
      try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
          Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
          Socket accepted = server.accept()) {
        Future<?> _ =
            Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory())
                .submit(() -> {
                  until(() -> reader.getState() == Thread.State.WAITING);
                  accepted.getOutputStream().write(1);
                  return null;
                });
        return client.getInputStream().read();
      }
    }
  }
}
