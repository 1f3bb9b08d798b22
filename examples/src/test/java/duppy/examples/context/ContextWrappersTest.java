package duppy.examples.context;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Wrapper;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class ContextWrappersTest {
  private static final Priority DIRECT = Priority.direct(5);
  private static final ScopedValue<String> REQUEST = ScopedValue.newInstance();

  @Nested
  class WithMdc extends Promises {
    @Override
    Wrapper<Object> wrapper() {
      return new MdcWrapper();
    }

    @Override
    <T> T inRequest(String id, Callable<T> action) throws Exception {
      try (MDC.MDCCloseable _ = MDC.putCloseable("request", id)) {
        return action.call();
      }
    }

    @Override
    String request() {
      return Objects.requireNonNullElse(MDC.get("request"), "none");
    }
  }

  @Nested
  class WithScopedValue extends Promises {
    @Override
    Wrapper<Object> wrapper() {
      return new ScopedValueWrapper<>(REQUEST);
    }

    @Override
    <T> T inRequest(String id, Callable<T> action) throws Exception {
      return ScopedValue.where(REQUEST, id).call(action::call);
    }

    @Override
    String request() {
      return REQUEST.orElse("none");
    }
  }

  /** There is one worker, so whatever a task left behind would show in the next. */
  abstract static class Promises {
    private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    private Scheduler<Priority> scheduler;

    abstract Wrapper<Object> wrapper();

    abstract <T> T inRequest(String id, Callable<T> action) throws Exception;

    abstract String request();

    @BeforeEach
    void start() {
      scheduler =
          Scheduler.standard()
              .pool("domains:1")
              .wrapper(wrapper())
              .onError((_, error) -> seen.add(error.getMessage()))
              .build();
      scheduler.start();
    }

    @AfterEach
    void stop() {
      scheduler.stop();
    }

    @Test
    void aTaskSeesItsRequestAndTheNextSeesNoneEvenAfterAThrow() throws Exception {
      Runnable failing =
          () -> {
            throw new IllegalStateException("failed in " + request());
          };
      inRequest("r1", () -> scheduler.submit(DIRECT, failing));
      scheduler.submit(DIRECT, () -> seen.add(request()));
      assertThat(List.of(seen.take(), seen.take())).containsExactly("failed in r1", "none");
    }

    @Test
    void computationsKeepTheirOwnRequestAcrossParksAndCalls() throws Exception {
      Callable<List<String>> body =
          () -> {
            scheduler.reschedule(DIRECT, Duration.ofMillis(1));
            return List.of(request(), scheduler.call(Priority.threaded(9), this::request));
          };
      Computation<List<String>> first = inRequest("r1", () -> scheduler.spawn(DIRECT, body));
      Computation<List<String>> second = inRequest("r2", () -> scheduler.spawn(DIRECT, body));
      assertThat(first.join()).containsExactly("r1", "r1");
      assertThat(second.join()).containsExactly("r2", "r2");
    }

    @Test
    void everyRunOfAnExecutorsPeriodicTaskSeesTheRequest() throws Exception {
      Runnable note = () -> seen.add(request());
      Future<?> periodic =
          inRequest(
              "r1",
              () ->
                  scheduler
                      .executor(DIRECT)
                      .scheduleAtFixedRate(note, 0, 1, TimeUnit.MILLISECONDS));
      assertThat(List.of(seen.take(), seen.take(), seen.take())).containsOnly("r1");
      assertThat(periodic.cancel(false)).isTrue();
    }
  }
}
