package duppy.integration.scheduler.tasks;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Wrapper;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.library.SchedulerSupport;
import duppy.integration.scheduler.fixtures.Fixture;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class SchedulerSupportTest extends Fixture {
  private SchedulerSupport<Priority> support() {
    return Engine.supportOf(s);
  }

  @Test
  void aStepHasItsCallersRankAndIgnoresThePendingLimit() {
    start(on("domains:1").maxBlocking(1).maxPending(2));
    Latch slot = occupy(threaded(20));
    s.submit(threaded(20), note("bulk"));
    s.spawn(direct(0), () -> support().submitStep(threaded(32), note("step"))).join();
    slot.open();
    awaitTrace(2);
    assertThat(trace).containsExactly("step", "bulk");
  }

  @Test
  void stopActionsRunOnceUnlessWithdrawn() {
    start("domains:1");
    support().onStop(note("before"));
    assertThat(support().onStop(note("withdrawn")).cancel()).isTrue();
    assertThat(s.snapshot().counts()).isEmpty();
    s.stop();
    assertThat(support().onStop(note("after")).cancel()).isFalse();
    assertThat(trace).containsExactly("before", "after");
  }

  @Test
  void aWorkerIsKnownWhoeverHoldsSlots() {
    start("domains:1");
    occupy(threaded(20));
    assertThat(s.spawn(direct(0), support()::holdsWorker).join()).isTrue();
    assertThat(s.spawn(threaded(0), support()::holdsWorker).join()).isFalse();
    start("threads:1");
    assertThat(s.spawn(threaded(0), support()::holdsWorker).join()).isTrue();
  }

  @Test
  void aBlockingSectionIsKnown() {
    start("domains:1");
    assertThat(s.spawn(direct(0), support()::inBlockingSection).join()).isFalse();
    assertThat(s.spawn(direct(0), () -> s.blocking(support()::inBlockingSection)).join()).isTrue();
    assertThat(s.blocking(support()::inBlockingSection)).isTrue();
  }

  @Test
  @SuppressWarnings("unchecked")
  void aSchedulerThatDelegatesIsSupportedAndAMockIsNot() {
    build(on("domains:1"));
    Scheduler<Priority> delegating = mock(Scheduler.class, delegatesTo(s));
    Exception failure = new Exception();
    Engine.supportOf(delegating).report(direct(0), failure);
    assertThat(errors.poll()).isSameAs(failure);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Engine.supportOf(mock(Scheduler.class)))
        .withMessageContaining("Scheduler.builder");
  }

  @Test
  void aStopActionIsForgottenThoughTheWrappersHashHasChanged() {
    record Recording(List<Object> seen) implements Wrapper<Priority> {
      @Override
      public <T> Callable<T> wrap(Priority priority, Callable<T> body) {
        seen.add(priority);
        return body;
      }
    }
    start(on("domains:1").wrapper(new Recording(new CopyOnWriteArrayList<>())));
    Handle action = support().onStop(note("withdrawn"));
    runOne(direct(0));
    assertThat(action.cancel()).isTrue();
    assertThat(s.stop(ofSeconds(5))).isEmpty();
    assertThat(engineThreads()).isEmpty();
  }
}
