package duppy.integration.mocks;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;

import duppy.api.Classifier;
import duppy.api.Execution;
import duppy.api.Handle;
import duppy.api.Pool;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Wrapper;
import duppy.testkit.VirtualScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;

/** Each of the four seams can be replaced by a mock. */
class MockitoTest {
  @Test
  void aMockPoolSeesEachBodyEnterAndLeave() {
    Runnable body = mock();
    Pool<Priority> pool = mock();
    when(pool.name()).thenReturn("mock");
    when(pool.workers()).thenReturn(List.of(Pool.acceptAll()));

    runOnce(Scheduler.standard().pool(pool), direct(7), body);

    InOrder order = inOrder(pool, body);
    order.verify(pool).enter(direct(7), 7);
    order.verify(body).run();
    order.verify(pool).leave(direct(7));
  }

  @Test
  void aMockClassifierDecidesWhereATaskRuns() {
    List<String> threads = new ArrayList<>();
    Runnable body = () -> threads.add(Thread.currentThread().getName());
    Classifier<String> classifier = mock();
    when(classifier.classify("clock")).thenReturn(Execution.DIRECT);

    runOnce(Scheduler.<String>builder().classifier(classifier), "clock", body);

    assertThat(threads).singleElement().asString().contains("worker");
  }

  @Test
  void aMockWrapperRunsInPlaceOfTheBody() throws Exception {
    Runnable body = mock();
    Callable<Object> replacement = mock();
    Wrapper<Priority> wrapper = mock();
    when(wrapper.wrap(eq(direct(0)), any())).thenReturn(replacement);

    runOnce(Scheduler.standard().wrapper(wrapper), direct(0), body);

    verify(replacement).call();
    verifyNoInteractions(body);
  }

  @Test
  void aMockSchedulerShowsWhatTheCodeUnderTestAsksFor() {
    Runnable hangUp = mock();
    Handle timeout = mock();
    Scheduler<Priority> scheduler = mock();
    when(scheduler.schedule(direct(0), ofSeconds(30), hangUp)).thenReturn(timeout);

    new Login(scheduler, hangUp).succeed();

    verify(timeout).cancel();
  }

  private static <P> void runOnce(Scheduler.Builder<P> builder, P priority, Runnable body) {
    try (VirtualScheduler<P> scheduler = VirtualScheduler.of(builder, 0)) {
      scheduler.start();
      scheduler.submit(priority, body);
      scheduler.runUntilIdle();
    }
  }

  /** Stands for an application's class. */
  private static final class Login {
    private final Handle timeout;

    Login(Scheduler<Priority> scheduler, Runnable hangUp) {
      timeout = scheduler.schedule(direct(0), ofSeconds(30), hangUp);
    }

    void succeed() {
      timeout.cancel();
    }
  }
}
