package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot.GateCount;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

/** What a container cannot be made to do on demand. */
class PriorityFilterTest {
  private static final Priority BULK = Priority.direct(40);

  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();
  private final Filter filter = new PriorityFilter<>(scheduler, _ -> BULK);
  private final MockHttpServletRequest request = new MockHttpServletRequest();
  private final MockHttpServletResponse response = new MockHttpServletResponse();
  private final List<String> seen = new ArrayList<>();

  @BeforeEach
  void start() {
    request.setAsyncSupported(true);
    scheduler.start();
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  private String serve(FilterChain chain) throws Exception {
    filter.doFilter(request, response, chain);
    return state();
  }

  private String state() {
    return scheduler.currentPriority().map(Priority::toString).orElse("none")
        + (Thread.currentThread().isInterrupted() ? ", interrupted" : "");
  }

  private FutureTask<String> onRankedThread(Callable<String> body) {
    FutureTask<String> task = new FutureTask<>(body);
    scheduler.threadFactory(Priority.direct(10)).newThread(task).start();
    return task;
  }

  private long inside() {
    return Conditions.atGates(scheduler, GateCount::inside);
  }

  @Test
  void anUrgentRequestOvertakesOneThatCameFirst() throws Exception {
    Filter urgent = new PriorityFilter<>(scheduler, _ -> Priority.direct(10));
    FutureTask<String> first;
    try (var _ = new Spinner(scheduler)) {
      first = onRankedThread(() -> serve((_, _) -> seen.add(state())));
      Conditions.awaitWaiting(scheduler, 1);
      onRankedThread(
              () -> {
                urgent.doFilter(
                    new MockHttpServletRequest(), response, (_, _) -> seen.add(state()));
                return state();
              })
          .get();
    }
    first.get();

    assertThat(seen).containsExactly("direct(10)", "direct(40)");
  }

  @Test
  void anEarlierInterruptStaysSetAndChangesNothing() throws Exception {
    FutureTask<String> after =
        onRankedThread(() -> {
          Thread.currentThread().interrupt();
          serve((_, _) -> seen.add(state()));
          request.setDispatcherType(DispatcherType.ERROR);
          return serve((_, _) -> seen.add(state()));
        });

    assertThat(after.get()).isEqualTo("direct(10), interrupted");
    assertThat(seen).containsExactly("direct(40), interrupted", "direct(40), interrupted");
  }

  @Test
  void anInterruptAtTheGateRefusesTheRequest() throws Exception {
    FutureTask<String> after = new FutureTask<>(() -> serve((_, _) -> seen.add(state())));
    Thread thread = scheduler.threadFactory(Priority.direct(10)).newThread(after);
    try (var _ = new Spinner(scheduler)) {
      thread.start();
      Conditions.awaitWaiting(scheduler, 1);
      thread.interrupt();
      assertThat(after.get()).isEqualTo("direct(10), interrupted");
    }

    assertThat(response.getStatus()).isEqualTo(503);
    assertThat(seen).isEmpty();
  }

  @Test
  void aTaskThatOutlivesItsRequestKeepsItsRankAndItsCount() throws Exception {
    Semaphore begun = new Semaphore(0);
    Semaphore mayEnd = new Semaphore(0);
    serve((wrapped, _) -> wrapped.startAsync());
    Runnable task =
        () -> {
          begun.release();
          mayEnd.acquireUninterruptibly();
          seen.add(state());
        };
    Thread thread = Thread.ofPlatform().start(Requests.ranked(request, task));
    begun.acquire();

    request.getAsyncContext().complete();

    assertThat(inside()).isEqualTo(1);
    mayEnd.release();
    thread.join();
    assertThat(seen).containsExactly("direct(40)");
    assertThat(inside()).isZero();
  }

  @Test
  void aNestedDispatchNeitherCountsAgainNorEndsTheRank() throws Exception {
    String after =
        serve((wrapped, wrappedResponse) -> {
          filter.doFilter(wrapped, wrappedResponse, (_, _) -> seen.add(inside() + " inside"));
          seen.add(state());
        });

    assertThat(seen).containsExactly("1 inside", "direct(40)");
    assertThat(after).isEqualTo("none");
    assertThat(inside()).isZero();
  }

  @Test
  void filtersOfTwoSchedulersKeepTheirOwnPriorities() throws Exception {
    try (Scheduler<String> other = Scheduler.<String>builder().build()) {
      other.start();
      Filter second = new PriorityFilter<>(other, _ -> "text");
      FilterChain both = (_, _) -> seen.add(state() + " " + other.currentPriority().orElseThrow());

      serve((wrapped, _) -> second.doFilter(wrapped, response, (inner, _) -> inner.startAsync()));
      request.setDispatcherType(DispatcherType.ASYNC);
      serve((wrapped, _) -> second.doFilter(wrapped, response, both));
      request.getAsyncContext().complete();

      assertThat(seen).containsExactly("direct(40) text");
      assertThat(inside() + Conditions.atGates(other, GateCount::inside)).isZero();
    }
  }

  @Test
  void theErrorPageOfARequestThatNeverCameHereIsNotRefused() throws Exception {
    scheduler.stop();
    request.setDispatcherType(DispatcherType.ERROR);

    serve((_, _) -> seen.add("page"));

    assertThat(seen).containsExactly("page");
  }

  @Test
  void platformThreadsAreWorthOneWarningAndVirtualOnesNone() throws Exception {
    Logger log = Logger.getLogger("duppy");
    log.setFilter(entry -> {
      seen.add(entry.getLevel() + " " + entry.getMessage());
      return false;
    });
    try {
      Callable<String> oneRequest =
          () -> {
            filter.doFilter(new MockHttpServletRequest(), response, (_, _) -> {});
            return state();
          };
      FutureTask<String> onPlainVirtualThread = new FutureTask<>(oneRequest);
      Thread.startVirtualThread(onPlainVirtualThread);
      onPlainVirtualThread.get();
      onRankedThread(oneRequest).get();
      assertThat(seen).isEmpty();

      oneRequest.call();
      oneRequest.call();
    } finally {
      log.setFilter(null);
    }

    assertThat(seen)
        .singleElement()
        .asString()
        .contains("WARNING", "threadFactory", "setExecutor", "setVirtualThreadsExecutor");
  }

  @Test
  void onlyTheLatestWrapperOfEachStreamIsKept() throws Exception {
    var input = new HttpServletRequestWrapper(request);
    var output = new HttpServletResponseWrapper(response);
    MockHttpServletRequest text = new MockHttpServletRequest();
    MockHttpServletRequest otherText = new MockHttpServletRequest();
    for (MockHttpServletRequest each : List.of(request, text, otherText)) {
      each.setContent(new byte[1]);
    }

    filter.doFilter(
        input,
        output,
        (in, out) -> {
          ServletOutputStream written = out.getOutputStream();
          assertThat(out.getOutputStream()).isSameAs(written);
          output.setResponse(new MockHttpServletResponse());
          assertThat(out.getOutputStream()).isNotSameAs(written);
          output.setResponse(response);
          assertThat(out.getOutputStream()).isNotSameAs(written);

          ServletInputStream read = in.getInputStream();
          assertThat(in.getInputStream()).isSameAs(read);
          input.setRequest(new MockHttpServletRequest());
          assertThat(in.getInputStream()).isNotSameAs(read);
          input.setRequest(request);
          assertThat(in.getInputStream()).isNotSameAs(read);

          input.setRequest(text);
          BufferedReader reader = in.getReader();
          assertThat(in.getReader()).isSameAs(reader);
          input.setRequest(otherText);
          assertThat(in.getReader()).isNotSameAs(reader);
          input.setRequest(text);
          assertThat(in.getReader()).isNotSameAs(reader);
        });
  }

  @Test
  void aReaderKeepsItsBufferAcrossDispatches() throws Exception {
    request.setContent(new byte[] {'a', '\n', 'b'});
    var replaced =
        new HttpServletRequestWrapper(request) {
          @Override
          public BufferedReader getReader() throws IOException {
            return new MockHttpServletRequest().getReader();
          }
        };

    serve((wrapped, _) -> {
      seeLine(wrapped);
      filter.doFilter(replaced, response, (inner, _) -> seeLine(inner));
      filter.doFilter(
          new HttpServletRequestWrapper(request), response, (inner, _) -> seeLine(inner));
    });

    assertThat(seen).containsExactly("a", null, "b");
  }

  private void seeLine(ServletRequest from) throws IOException {
    seen.add(from.getReader().readLine());
  }

  @Test
  void aNullPriorityIsNamedAsTheCause() {
    Filter broken = new PriorityFilter<>(scheduler, _ -> null);

    assertThatThrownBy(() -> broken.doFilter(request, response, (_, _) -> {}))
        .hasMessage("The function of a PriorityFilter returned null.");
  }
}
