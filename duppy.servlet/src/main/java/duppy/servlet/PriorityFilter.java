package duppy.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets each HTTP request in through the {@link Gate} of its priority, or refuses it.
 *
 * {@snippet :
 * new PriorityFilter<>(s, request -> Requests.isUnder(request, "/report") ? BULK : URGENT)
 *     .withFlows(HttpServletRequest::getRemoteUser);
 * }
 *
 * <p>Register it with async support, for the dispatcher types {@code REQUEST}, {@code ASYNC} and
 * {@code ERROR}. Put it after the filters that a refusal should pass too, such as those for CORS,
 * meters and login.
 *
 * <p>A request's priority is chosen once. It counts until it is complete, async or not. Its later
 * dispatches, its tasks of {@code AsyncContext.start} and its listeners of non-blocking I/O run at
 * that priority, and do not wait at the gate again. {@link Requests#ranked} does the same for other
 * tasks. Each thread has its earlier priority again afterwards.
 *
 * <p>A refused request gets status 503 and {@code Retry-After: 1}, and nothing after this filter
 * runs. Nor does anything run for a request whose client left while it waited. That is known over
 * HTTP/2; and on Tomcat for a GET over HTTP/1.1 that has waited 100 ms in a band with a {@code
 * maxWait}.
 *
 * <p>A full band turns out a request that is waiting for its body, unless 8 KB of that came in the
 * last second. A form shows no progress, so it keeps its place from its first read for a second for
 * each whole 8 KB of its {@code Content-Length}, up to 5 seconds, or for 5 if it gives no length.
 *
 * <p>If the body comes after all, the request enters again. One that has already read some of it
 * waits for room, and only a drain or an interrupt refuses it. A form or a first read enters as a
 * new request does. If it is refused, its read throws {@link Gate.Refused}. A read that fails keeps
 * its own exception, and does not enter again.
 *
 * <p>The container should run requests on the scheduler's {@linkplain Scheduler#threadFactory
 * ranked threads}. On other threads they are served within the same limits, but the scheduler
 * cannot order their use of the cores. The first request on a platform thread logs a warning.
 *
 * @param <P> the application's priority type
 */
public final class PriorityFilter<P> implements Filter {
  private static final byte[] TOO_BUSY = "Too busy. Try again shortly.\n".getBytes(US_ASCII);

  private final Scheduler<P> scheduler;
  private final Function<? super HttpServletRequest, ? extends P> priorities;
  private final Function<? super HttpServletRequest, ? extends @Nullable Object> flows;
  private final Refusal refusal;
  private final Entrance<P> entrance;
  private final Dispatches dispatches;
  private final AtomicBoolean hasWarned = new AtomicBoolean();

  /** Writes the answer to a request that was refused. */
  @FunctionalInterface
  public interface Refusal {
    /**
     * Writes the answer. It is called on the request's thread, outside the gate, so it should be
     * quick.
     *
     * @param request the request
     * @param response its response, which has status 503 and {@code Retry-After: 1} until this
     *     changes them
     * @param why the reason. Its message names the server's limits, so it is for a log.
     * @throws IOException if writing fails
     * @throws ServletException if something that it calls throws one
     */
    void write(HttpServletRequest request, HttpServletResponse response, Gate.Refused why)
        throws IOException, ServletException;
  }

  /**
   * Makes a filter. It neither starts nor stops the scheduler.
   *
   * @param scheduler the scheduler whose gates let the requests in
   * @param priorities gives a request its priority. Many threads call it at once, each at the
   *     priority that threads begin with, so it should be quick.
   */
  public PriorityFilter(
      Scheduler<P> scheduler, Function<? super HttpServletRequest, ? extends P> priorities) {
    this(scheduler, priorities, _ -> null, PriorityFilter::writeTooBusy);
  }

  private PriorityFilter(
      Scheduler<P> scheduler,
      Function<? super HttpServletRequest, ? extends P> priorities,
      Function<? super HttpServletRequest, ? extends @Nullable Object> flows,
      Refusal refusal) {
    this.scheduler = requireNonNull(scheduler, "scheduler");
    this.priorities = requireNonNull(priorities, "priorities");
    this.flows = requireNonNull(flows, "flows");
    this.refusal = requireNonNull(refusal, "refusal");
    dispatches = new Dispatches(refusal);
    // Not kept by priority, of which an application may make a new one for each request.
    entrance = new Entrance<>(scheduler, priority -> Gate.of(scheduler, priority));
  }

  /**
   * {@return a filter like this one, whose gates share their room between flows} By default all
   * requests are one flow.
   *
   * @param flows gives a request its {@linkplain Gate flow}, such as its tenant, or null for the
   *     flow of all that have none. It is called as the function of priorities is.
   */
  public PriorityFilter<P> withFlows(
      Function<? super HttpServletRequest, ? extends @Nullable Object> flows) {
    return new PriorityFilter<>(scheduler, priorities, flows, refusal);
  }

  /**
   * {@return a filter like this one, with another answer to refused requests} The default is one
   * line of plain text.
   *
   * @param refusal writes the answer
   */
  public PriorityFilter<P> withRefusal(Refusal refusal) {
    return new PriorityFilter<>(scheduler, priorities, flows, refusal);
  }

  /** Waits for a new request's turn, and then runs the chain or writes the refusal. */
  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (!(request instanceof HttpServletRequest http
        && response instanceof HttpServletResponse httpResponse)) {
      throw new ServletException("A PriorityFilter takes only HTTP requests.");
    }
    Visit<?> visit = Visit.through(entrance, request);
    if (visit != null) {
      dispatches.serveAgain(visit, http, httpResponse, chain);
    } else if (request.getDispatcherType() == DispatcherType.ERROR) {
      // An earlier filter or a refusal sent this error, and its page must show.
      chain.doFilter(request, response);
    } else {
      admit(http, httpResponse, chain);
    }
  }

  private void admit(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    P priority =
        requireNonNull(
            priorities.apply(request), "The function of a PriorityFilter returned null.");
    Object flow = flows.apply(request);
    warnOnceOfPlatformThread();
    Visit<P> visit = new Visit<>(entrance);
    boolean hasClient;
    try {
      hasClient = visit.enter(request, priority, flow);
    } catch (Gate.Refused refused) {
      dispatches.refuse(request, response, refused);
      return;
    }
    try {
      if (!hasClient) {
        // For the access log, and for a client that has only shut its output.
        response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response.setHeader("Retry-After", "1");
      } else {
        visit.keepIn(request);
        dispatches.serve(visit, request, response, chain);
      }
    } finally {
      visit.endFirstDispatch(request);
    }
  }

  /** Not {@code sendError}, which would run the application's error page. */
  private static void writeTooBusy(
      HttpServletRequest request, HttpServletResponse response, Gate.Refused why)
      throws IOException {
    response.setContentType("text/plain");
    response.setContentLength(TOO_BUSY.length);
    response.getOutputStream().write(TOO_BUSY);
  }

  /** Plain virtual threads are the gate's own fallback, and so no mistake. */
  private void warnOnceOfPlatformThread() {
    if (!Thread.currentThread().isVirtual() && !hasWarned.get() && !hasWarned.getAndSet(true)) {
      System.getLogger("duppy")
          .log(
              System.Logger.Level.WARNING,
              "A request came on a platform thread. It keeps its limits, but its rank cannot order"
                  + " its use of the cores. Unless this is a test, give the server an executor of"
                  + " scheduler.threadFactory(priority): in Tomcat and Spring Boot by"
                  + " connector.getProtocolHandler().setExecutor, and in Jetty by"
                  + " QueuedThreadPool.setVirtualThreadsExecutor. This is said once.");
    }
  }
}
