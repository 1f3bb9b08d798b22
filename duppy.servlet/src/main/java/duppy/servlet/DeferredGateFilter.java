package duppy.servlet;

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
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Does what a {@link PriorityFilter} does, for a framework that learns a request's priority only
 * once it has chosen the handler. The filter follows each request from its start, and the framework
 * takes it through a gate later, by its {@link Entry}.
 *
 * <p>Register it first, with async support, for the dispatcher types {@code REQUEST}, {@code ASYNC}
 * and {@code ERROR}.
 *
 * @param <P> the application's priority type
 */
public final class DeferredGateFilter<P> implements Filter {
  private final Entrance<P> entrance;
  private final Dispatches dispatches;

  /**
   * One request's way through a gate.
   *
   * @param <P> the application's priority type
   */
  public interface Entry<P> {
    /**
     * {@return whether the request has yet to go to a gate} It has not if it was let in, by any
     * filter, or was refused, or is complete.
     */
    boolean isPending();

    /**
     * Waits for the request's turn, on the thread that the filter called. It then counts until it
     * is complete.
     *
     * @param priority one of the filter's priorities
     * @param flow whose work this is
     * @return false if its client is known to have left meanwhile, so that it need not be served
     * @throws Gate.Refused if it is refused. The caller writes the answer.
     * @throws IllegalStateException if it is not {@linkplain #isPending pending}
     */
    boolean enter(P priority, @Nullable Object flow);

    /**
     * Gives any thread the request's priority, as {@link Requests#ranked} does for a task.
     *
     * @return what that thread must close when its work for the request is done
     */
    AutoCloseable join();
  }

  /**
   * Makes a filter. It neither starts nor stops the scheduler.
   *
   * @param scheduler the scheduler whose gates let the requests in
   * @param priorities those that requests may enter at
   * @param refusal writes the answer to a request that lost its place while it waited for its body,
   *     and could not enter again
   */
  public DeferredGateFilter(
      Scheduler<P> scheduler, Collection<P> priorities, PriorityFilter.Refusal refusal) {
    Map<P, Gate> gates = new HashMap<>();
    priorities.forEach(priority -> gates.put(priority, Gate.of(scheduler, priority)));
    entrance =
        new Entrance<>(
            scheduler,
            priority -> requireNonNull(gates.get(priority), "The filter has no such priority."));
    dispatches = new Dispatches(requireNonNull(refusal, "refusal"));
  }

  /**
   * {@return a request's entry, or null if the request has not passed this filter}
   *
   * @param request a request that is being dispatched
   */
  public @Nullable Entry<P> entryOf(ServletRequest request) {
    Visit<P> visit = Visit.through(entrance, request);
    return visit == null ? null : new VisitEntry<>(visit, request);
  }

  /** Runs the chain, and ends the request's count once it is complete. */
  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (!(request instanceof HttpServletRequest http
        && response instanceof HttpServletResponse httpResponse)) {
      throw new ServletException("A DeferredGateFilter takes only HTTP requests.");
    }
    Visit<P> visit = Visit.through(entrance, request);
    if (visit != null) {
      dispatches.serveAgain(visit, http, httpResponse, chain);
    } else if (request.getDispatcherType() == DispatcherType.ERROR) {
      chain.doFilter(request, response);
    } else {
      visit = new Visit<>(entrance);
      try {
        visit.keepIn(request);
        dispatches.serve(visit, http, httpResponse, chain);
      } finally {
        visit.endFirstDispatch(request);
      }
    }
  }

  private record VisitEntry<P>(Visit<P> visit, ServletRequest request) implements Entry<P> {
    @Override
    public boolean isPending() {
      return visit.mayEnter() && Visit.latestLetIn(request) == null;
    }

    @Override
    public boolean enter(P priority, @Nullable Object flow) {
      if (!isPending()) {
        throw new IllegalStateException("The request has been to a gate, or is complete.");
      }
      return visit.enter(request, priority, flow);
    }

    @Override
    public AutoCloseable join() {
      return visit.join();
    }
  }
}
