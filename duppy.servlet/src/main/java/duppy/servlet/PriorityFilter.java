package duppy.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.api.Cancelled;
import duppy.api.Scheduler;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/**
 * Runs each HTTP request at a priority of its own, and refuses it when the scheduler has no room.
 * The container must run requests on the scheduler's {@linkplain Scheduler#threadFactory ranked
 * threads}.
 *
 * <p>Register it before all other filters, with async support, for the dispatcher types {@code
 * REQUEST}, {@code ASYNC} and {@code ERROR}. A request's priority is chosen once, and holds for all
 * its dispatches. After each, however it ends, the thread has its earlier priority again.
 *
 * <p>If {@link Scheduler#admits} says no to a new request, it gets status 503 and {@code
 * Retry-After: 1}, and nothing after this filter runs, not even an error page. That counts as a
 * refusal of its band. A request that was let in is never refused later.
 *
 * @param <P> the application's priority type
 */
public final class PriorityFilter<P> implements Filter {
  private static final byte[] REFUSAL = "Too busy. Try again shortly.\n".getBytes(US_ASCII);

  private final Scheduler<P> scheduler;
  private final Function<? super HttpServletRequest, ? extends P> priorities;

  /** Unique, so that no other filter's priority is taken for a {@code P}. */
  private final String attribute = PriorityFilter.class.getName() + "." + UUID.randomUUID();

  /**
   * Makes a filter. It neither starts nor stops the scheduler.
   *
   * @param scheduler the scheduler whose ranked threads run the container's requests
   * @param priorities gives a request its priority. Many threads call it at once, each at the
   *     priority that threads begin with, so it should be quick.
   */
  public PriorityFilter(
      Scheduler<P> scheduler, Function<? super HttpServletRequest, ? extends P> priorities) {
    this.scheduler = Objects.requireNonNull(scheduler, "scheduler");
    this.priorities = Objects.requireNonNull(priorities, "priorities");
  }

  /**
   * Refuses the request, or parks until its priority's turn and runs the chain.
   *
   * @throws ServletException if a new request is not on one of the scheduler's ranked threads. The
   *     message says how to set the container's executor.
   */
  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    P priority = priorityOf((HttpServletRequest) request);
    boolean isNew = request.getDispatcherType() == DispatcherType.REQUEST;
    Optional<P> before = priorityOfRankedThread();
    if (isNew && !scheduler.admits(priority)) {
      countRefusal(priority);
      refuse((HttpServletResponse) response);
    } else if (before.isPresent()) {
      try {
        moveTo(priority);
        chain.doFilter(request, response);
      } finally {
        moveTo(before.get());
      }
    } else if (isNew) {
      throw notRanked();
    } else {
      // An error page must show, and a request that outlives the scheduler must finish.
      chain.doFilter(request, response);
    }
  }

  /** A later dispatch has another path, such as an error page's, so the first choice is kept. */
  @SuppressWarnings("unchecked")
  private P priorityOf(HttpServletRequest request) {
    P priority = (P) request.getAttribute(attribute);
    if (priority == null) {
      priority =
          Objects.requireNonNull(
              priorities.apply(request), "The function of a PriorityFilter returned null.");
      request.setAttribute(attribute, priority);
    }
    return priority;
  }

  /** Tasks and computations have a priority too, but would hold their worker while they block. */
  private Optional<P> priorityOfRankedThread() {
    return Thread.currentThread().isVirtual() && !scheduler.inComputation()
        ? scheduler.currentPriority()
        : Optional.empty();
  }

  /** An interrupt is the application's business: it does not prevent the move, and stays set. */
  private void moveTo(P priority) {
    boolean interrupted = false;
    try {
      while (scheduler.currentPriority().filter(now -> !now.equals(priority)).isPresent()) {
        interrupted |= Thread.interrupted();
        try {
          scheduler.reschedule(priority);
          return;
        } catch (Cancelled interruptedMeanwhile) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** A band counts the work that it turns away, and not the questions that it is asked. */
  private void countRefusal(P priority) {
    try {
      scheduler.submit(priority, () -> {}).cancel();
    } catch (RejectedExecutionException _) {
      // Counted.
    }
  }

  /** Not {@code sendError}, which would run the application's error page. */
  private static void refuse(HttpServletResponse response) throws IOException {
    response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
    response.setHeader("Retry-After", "1");
    response.setContentType("text/plain");
    response.setContentLength(REFUSAL.length);
    response.getOutputStream().write(REFUSAL);
  }

  private static ServletException notRanked() {
    return new ServletException(
        ("Requests must run on the scheduler's ranked threads, but this one is on %s. Give the"
                + " server Executors.newThreadPerTaskExecutor(scheduler.threadFactory(priority)):"
                + " in Tomcat and Spring Boot by connector.getProtocolHandler().setExecutor, and in"
                + " Jetty by QueuedThreadPool.setVirtualThreadsExecutor.")
            .formatted(Thread.currentThread()));
  }
}
