package duppy.integration.scheduler;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.threaded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.spi.SchedulerSupport;
import org.junit.jupiter.api.Test;

class SchedulerSupportTest extends Fixture {
  private SchedulerSupport<Priority> support() {
    return SchedulerSupport.of(s);
  }

  @Test
  void aStepHasItsCallersRankAndIgnoresThePendingLimit() {
    start(on("domains:1").maxBlocking(1).maxPending(2));
    Gate slot = occupy(threaded(20));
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
    SchedulerSupport.of(delegating).report(direct(0), failure);
    assertThat(errors.poll()).isSameAs(failure);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SchedulerSupport.of(mock(Scheduler.class)))
        .withMessageContaining("Scheduler.builder");
  }
}
