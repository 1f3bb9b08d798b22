package duppy.examples.context;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Wrapper;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.TraceState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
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
      String outer = MDC.get("request");
      MDC.put("request", id);
      try {
        return action.call();
      } finally {
        MDC.put("request", outer);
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

  @Nested
  class WithOpenTelemetry extends Promises {
    @Override
    Wrapper<Object> wrapper() {
      return new OpenTelemetryWrapper();
    }

    @Override
    <T> T inRequest(String id, Callable<T> action) throws Exception {
      SpanContext context =
          SpanContext.create(
              TraceId.fromLongs(1, 1),
              SpanId.fromLong(1),
              TraceFlags.getSampled(),
              TraceState.builder().put("request", id).build());
      try (var _ = Span.wrap(context).makeCurrent()) {
        return action.call();
      }
    }

    @Override
    String request() {
      TraceState state = Span.current().getSpanContext().getTraceState();
      return Objects.requireNonNullElse(state.get("request"), "none");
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
    void everyWayToAddATaskCarriesTheRequest() throws Exception {
      Runnable note = () -> seen.add(request());
      Executor executor = scheduler.executor(DIRECT);
      Map<String, Runnable> ways =
          Map.of(
              "submit", () -> scheduler.submit(DIRECT, note),
              "threaded", () -> scheduler.execute(Priority.threaded(9), note),
              "immediate", () -> scheduler.execute(Priority.immediate(), note),
              "schedule", () -> scheduler.schedule(DIRECT, Duration.ofMillis(1), note),
              "executor", () -> executor.execute(note),
              "future", () -> CompletableFuture.runAsync(note, executor).join(),
              "thread", () -> scheduler.thread(DIRECT, note));
      for (var way : ways.entrySet()) {
        inRequest(way.getKey(), Executors.callable(way.getValue()));
        assertThat(seen.take()).isEqualTo(way.getKey());
      }
    }

    @Test
    void aCallAndAForkSeeTheRequestThatIsCurrentWhereTheyAreMade() throws Exception {
      Callable<String> call = () -> scheduler.call(Priority.threaded(9), this::request);
      Callable<String> fork =
          () -> Scope.run(scheduler, scope -> scope.fork(DIRECT, this::request).join());
      Callable<List<String>> body =
          () -> List.of(inRequest("call", call), inRequest("fork", fork), request());
      assertThat(inRequest("r1", () -> scheduler.spawn(DIRECT, body)).join())
          .containsExactly("call", "fork", "r1");
    }

    @Test
    void eachTaskOfASerialSeesItsOwnRequest() throws Exception {
      Serial serial = Serial.of(scheduler, DIRECT);
      Runnable add = () -> serial.execute(() -> seen.add(request()));
      // The only worker adds them, so that they queue behind each other.
      scheduler
          .launch(
              DIRECT,
              () -> {
                inRequest("r1", Executors.callable(add));
                inRequest("r2", Executors.callable(add));
                add.run();
              })
          .join();
      assertThat(List.of(seen.take(), seen.take(), seen.take()))
          .containsExactly("r1", "r2", "none");
    }

    @Test
    void aRankedThreadKeepsItsRequestAcrossWaits() throws Exception {
      Callable<List<String>> body =
          () -> {
            Thread.sleep(1);
            scheduler.reschedule(Priority.threaded(9));
            return List.of(request(), scheduler.call(DIRECT, this::request));
          };
      try (var threads = Executors.newThreadPerTaskExecutor(scheduler.threadFactory(DIRECT))) {
        assertThat(inRequest("r1", () -> threads.submit(body)).get()).containsExactly("r1", "r1");
        assertThat(threads.submit(body).get()).containsExactly("none", "none");
      }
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
