package duppy.spring;

import duppy.api.Priority;
import duppy.api.sync.Gate;
import duppy.servlet.DeferredGateFilter.Entry;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodClassKey;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.ParameterizableViewController;

/** Takes a request through its gate once Spring MVC has chosen the handler. */
final class TierInterceptor implements AsyncHandlerInterceptor {
  private static final String ATTRIBUTE = TierInterceptor.class.getName();
  private static final Set<String> HEALTH =
      Set.of("Actuator web endpoint 'health'", "Actuator web endpoint 'health-path'");

  /** A ticket that lasts for one handler, and the one that it hides. */
  private record HandlerTicket(Object handler, Gate.Ticket ticket, @Nullable Object outer) {}

  private final RequestGates gates;
  private final Tiers tiers;
  private final RefusalHandlers refusalHandlers;
  private final Map<MethodClassKey, Optional<TierDefinition>> marks = new ConcurrentHashMap<>();

  TierInterceptor(RequestGates gates, RefusalHandlers refusalHandlers) {
    this.gates = gates;
    this.refusalHandlers = refusalHandlers;
    tiers = gates.tiers;
  }

  @Override
  public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
      throws IOException {
    Entry<Priority> entry = gates.entryOf(request);
    if (entry != null) {
      WebAsyncUtils.getAsyncManager(request)
          .registerCallableInterceptor(ATTRIBUTE, new Callables(entry));
    }
    if (needsNoGate(request, handler)) {
      return true;
    }
    boolean isHealth = isHealth(handler);
    TierDefinition tier = isHealth ? tiers.critical : gates.rules.tierOf(request, markOf(handler));
    String route = routeOf(request, handler);
    Object flow = isHealth ? route : gates.rules.flowOf(request, route);
    try {
      if (entry == null || !entry.isPending()) {
        enterForHandler(request, handler, tier, flow);
        return true;
      }
      boolean hasClient = gates.enter(entry, tier, flow, response);
      if (hasClient && !isActuator(handler)) {
        gates.limit.acquire(request);
      }
      return hasClient;
    } catch (Gate.Refused refused) {
      if (refusalHandlers.existFor(handler)) {
        RequestGates.beginRefusal(response);
        throw refused;
      }
      RequestGates.writeRefusal(response, refused);
      return false;
    }
  }

  /** The handler that a view forwards to takes the request through its own gate. */
  private static boolean needsNoGate(HttpServletRequest request, Object handler) {
    DispatcherType dispatch = request.getDispatcherType();
    return dispatch == DispatcherType.ASYNC
        || dispatch == DispatcherType.ERROR
        || CorsUtils.isPreFlightRequest(request)
        || (handler instanceof ParameterizableViewController view
            && String.valueOf(view.getViewName()).startsWith("forward:"));
  }

  /** Actuator has one class of handler for all endpoints, and only its text tells them apart. */
  private static boolean isHealth(Object handler) {
    return isActuator(handler) && HEALTH.contains(handler.toString());
  }

  /** These must answer while the application's handlers are stuck, as on a port of their own. */
  private static boolean isActuator(Object handler) {
    return handler instanceof HandlerMethod method
        && method.getBeanType().getName().startsWith("org.springframework.boot.webmvc.actuate.");
  }

  private @Nullable TierDefinition markOf(Object handler) {
    if (!(handler instanceof HandlerMethod method)) {
      return null;
    }
    MethodClassKey key = new MethodClassKey(method.getMethod(), method.getBeanType());
    Optional<TierDefinition> mark = marks.get(key);
    if (mark == null) {
      mark =
          Optional.ofNullable(TierMarks.of(method.getMethod(), method.getBeanType()))
              .map(name -> tiers.require(name, "@Tier on " + method));
      marks.put(key, mark);
    }
    return mark.orElse(null);
  }

  private static String routeOf(HttpServletRequest request, Object handler) {
    Object pattern = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
    return request.getMethod() + " " + (pattern != null ? pattern : handler.getClass().getName());
  }

  /**
   * For a request that is inside already, as after a forward, or that no filter follows. A marked
   * handler can make the first kind less urgent, and it does not wait again.
   */
  private void enterForHandler(
      HttpServletRequest request, Object handler, TierDefinition tier, Object flow) {
    Priority now = tiers.scheduler.currentPriority().orElse(null);
    if (now == null || (tier.rank() > now.rank() && !tier.equals(tiers.normal))) {
      try {
        Gate.Ticket ticket = tiers.gateOf(tier).enter(flow);
        request.setAttribute(
            ATTRIBUTE, new HandlerTicket(handler, ticket, request.getAttribute(ATTRIBUTE)));
      } catch (Gate.Refused refused) {
        RequestGates.throwUnlessStopped(tier, refused);
      }
    }
  }

  @Override
  public void afterCompletion(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable Exception failure) {
    afterConcurrentHandlingStarted(request, response, handler);
  }

  @Override
  public void afterConcurrentHandlingStarted(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (request.getAttribute(ATTRIBUTE) instanceof HandlerTicket held
        && held.handler.equals(handler)) {
      request.setAttribute(ATTRIBUTE, held.outer);
      held.ticket.close();
    }
  }

  /** Gives the thread of a {@code Callable} its request's tier, on whichever executor it runs. */
  private static final class Callables implements CallableProcessingInterceptor {
    private final Entry<Priority> entry;

    /** By thread, since one callable may return another. */
    private final Map<Thread, AutoCloseable> stays = new ConcurrentHashMap<>();

    Callables(Entry<Priority> entry) {
      this.entry = entry;
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
      stays.put(Thread.currentThread(), entry.join());
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result)
        throws Exception {
      AutoCloseable stay = stays.remove(Thread.currentThread());
      if (stay != null) {
        stay.close();
      }
    }
  }
}
