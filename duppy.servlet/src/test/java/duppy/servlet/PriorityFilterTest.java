package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a container cannot be made to do on demand. */
class PriorityFilterTest {
  private static final Priority FIRST = Priority.direct(8);

  private final Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:1").build();
  private final HttpServletRequest request = mock();
  private final HttpServletResponse response = mock();

  @BeforeEach
  void makeTheRequestNew() {
    when(request.getDispatcherType()).thenReturn(DispatcherType.REQUEST);
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  private Callable<String> serve(Priority priority, FilterChain chain) {
    return () -> {
      new PriorityFilter<>(scheduler, _ -> priority).doFilter(request, response, chain);
      return state();
    };
  }

  private String state() {
    return scheduler.currentPriority().orElseThrow()
        + (Thread.currentThread().isInterrupted() ? ", interrupted" : "");
  }

  private FutureTask<String> onRankedThread(Callable<String> body) {
    FutureTask<String> task = new FutureTask<>(body);
    scheduler.threadFactory(FIRST).newThread(task).start();
    return task;
  }

  @Test
  void anUrgentRequestOvertakesThoseThatCameFirst() throws Exception {
    List<Integer> served = new ArrayList<>();
    List<FutureTask<String>> requests = new ArrayList<>();
    for (int rank : List.of(41, 40, 10)) {
      requests.add(onRankedThread(serve(Priority.direct(rank), (_, _) -> served.add(rank))));
    }

    scheduler.start();
    for (FutureTask<String> each : requests) {
      each.get();
    }

    assertThat(served).containsExactly(10, 40, 41);
  }

  @Test
  void anInterruptStaysSetAndPreventsNeitherMove() throws Exception {
    List<String> inside = new ArrayList<>();
    scheduler.start();
    Callable<String> serve = serve(Priority.direct(40), (_, _) -> inside.add(state()));

    FutureTask<String> after =
        onRankedThread(() -> {
          Thread.currentThread().interrupt();
          return serve.call();
        });

    assertThat(after.get()).isEqualTo("direct(8), interrupted");
    assertThat(inside).containsExactly("direct(40), interrupted");
  }

  @Test
  void neitherATaskNorAComputationPassesForARankedThread() {
    scheduler.start();
    Callable<String> serve = serve(Priority.direct(40), (_, _) -> {});
    FutureTask<String> inTask = new FutureTask<>(serve);
    FutureTask<String> inComputation = new FutureTask<>(serve);

    scheduler.submit(FIRST, inTask);
    scheduler.spawn(FIRST, Executors.callable(inComputation));

    assertThatThrownBy(inTask::get).hasMessageContaining("threadFactory");
    assertThatThrownBy(inComputation::get).hasMessageContaining("threadFactory");
  }

  @Test
  void aNullPriorityIsNamedAsTheCause() {
    assertThatThrownBy(serve(null, (_, _) -> {})::call)
        .hasMessage("The function of a PriorityFilter returned null.");
  }
}
