package duppy.integration.scheduler.computations;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.Event;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.BothEngines;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class CancelTest extends BothEngines {
  @Test
  void aCancelEndsALoopThatCatchesExceptionAndLaterParksThrowToo() {
    start("domains:1");
    Computation<?> computation =
        s.run(
            direct(0),
            () -> {
              try {
                while (true) {
                  try {
                    parkForever();
                  } catch (Exception swallowed) {
                    trace.add("swallowed");
                  }
                }
              } finally {
                trace.add(catchThrowable(this::parkForever).getClass().getSimpleName());
              }
            });
    assertThat(computation.cancel()).isTrue();
    assertThat(computation.cancel()).isFalse();
    assertThatThrownBy(computation::join).isInstanceOf(CancellationException.class);
    assertThat(trace).containsExactly("Cancelled");
  }

  @Test
  void aComputationCancelledBeforeItsFirstSliceNeverStarts() {
    build(on("domains:1"));
    Computation<?> computation = s.spawn(immediate(), () -> trace.add("ran"));
    assertThat(computation.cancel()).isTrue();
    assertThatThrownBy(computation::join).isInstanceOf(CancellationException.class);
    s.start();
    runOne(direct(0));
    assertThat(trace).isEmpty();
  }

  @Test
  void aCancelBeatsAResumeThatHasNotRunYet() {
    build(on("domains:1"));
    Computation<?> computation =
        s.run(
            direct(0),
            () -> {
              s.suspend(direct(0), Runnable::run);
              return trace.add("later step");
            });
    computation.cancel();
    s.start();
    assertThatThrownBy(computation::join).isInstanceOf(CancellationException.class);
    assertThat(trace).isEmpty();
  }

  @Test
  void aShieldLetsCleanUpParkUntilItsLimit() {
    start("domains:1");
    Computation<?> computation =
        s.run(
            direct(0),
            () -> {
              try {
                return parkForever();
              } finally {
                trace.add(s.shielded(LONG, () -> s.call(threaded(0), () -> "flushed")));
                Duration began = s.now();
                assertThatThrownBy(() -> s.shielded(ofMillis(10), this::parkForever))
                    .isInstanceOf(Cancelled.class);
                assertThat(s.now().minus(began)).isGreaterThanOrEqualTo(ofMillis(10));
              }
            });
    computation.cancel();
    assertThatThrownBy(computation::join).isInstanceOf(CancellationException.class);
    assertThat(trace).containsExactly("flushed");
  }

  @Test
  void aShieldDoesNotKeepOutAStop() {
    start("domains:1");
    Computation<?> computation = s.run(direct(0), () -> s.shielded(LONG, this::parkForever));
    s.stop();
    assertThatThrownBy(computation::join).isInstanceOf(CancellationException.class);
  }

  @Test
  void aCancelledCallWaitsForARunningFunctionAndDropsAQueuedOne() {
    start(on("domains:1").maxBlocking(1));
    Latch inside = latch();
    Computation<?> running = s.run(direct(0), () -> s.call(threaded(0), inside::pass));
    inside.awaitArrival();
    Computation<?> queued = s.run(direct(0), () -> s.call(threaded(0), () -> trace.add("ran")));
    running.cancel();
    queued.cancel();
    assertThatThrownBy(queued::join).isInstanceOf(CancellationException.class);
    assertThat(running.result().isDone()).isFalse();
    inside.open();
    assertThatThrownBy(running::join).isInstanceOf(CancellationException.class);
    runOne(threaded(63));
    assertThat(trace).isEmpty();
  }

  @Test
  void aCancelEndsABlockingWait() {
    start("domains:1");
    Computation<?> computation =
        s.spawn(
            direct(0), () -> s.blocking(() -> s.suspend(direct(0), LONG, _ -> trace.add("waits"))));
    awaitTrace(1);
    computation.cancel();
    assertThatThrownBy(computation::join).isInstanceOf(CancellationException.class);
  }

  @Test
  void whatLostAWaitIsDeregisteredSoTheComputationCanBeCollected() {
    start("domains:1");
    IVar<String> never = IVar.on(Runnable::run);
    List<Runnable> keptResumers = new CopyOnWriteArrayList<>();
    Reference<Computation<?>> reference =
        new WeakReference<>(
            s.spawn(
                direct(0),
                () -> {
                  s.await(Event.filled(never), Event.delay(ofMillis(1)));
                  return s.suspend(
                      direct(0),
                      LONG,
                      resumer -> {
                        keptResumers.add(resumer);
                        resumer.run();
                      });
                }));
    awaitCollection(reference);
    assertThat(keptResumers).hasSize(1);
    assertThat(never.isDone()).isFalse();
  }
}
