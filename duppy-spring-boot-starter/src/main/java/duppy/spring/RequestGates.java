package duppy.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Priority;
import duppy.api.sync.Gate;
import duppy.servlet.DeferredGateFilter;
import duppy.servlet.DeferredGateFilter.Entry;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.multipart.MultipartRequest;

/** Follows each request from its start, takes it through a gate, and writes the refusal. */
final class RequestGates {
  final Tiers tiers;
  final RequestRules rules;
  final HandlerLimit limit;
  private final DeferredGateFilter<Priority> filter;

  RequestGates(Tiers tiers, RequestRules rules, HandlerLimit limit) {
    this.tiers = tiers;
    this.rules = rules;
    this.limit = limit;
    filter =
        new DeferredGateFilter<>(
            tiers.scheduler,
            tiers.all.stream().map(TierDefinition::priority).toList(),
            (_, response, why) -> writeRefusal(response, why));
  }

  void follow(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    // MockMvc's upload has no body left to wait for, and its handler may cast it.
    boolean isMockUpload = request instanceof MultipartRequest;
    try {
      filter.doFilter(
          request,
          response,
          isMockUpload ? (_, wrapped) -> chain.doFilter(request, wrapped) : chain);
    } finally {
      limit.release(request);
    }
  }

  /** Returns null if the request has passed no filter, as in some tests. */
  @Nullable Entry<Priority> entryOf(ServletRequest request) {
    return filter.entryOf(request);
  }

  /**
   * Returns whether to serve the request, which is so unless its client has left.
   *
   * @throws Gate.Refused if it is refused
   */
  boolean enter(
      Entry<Priority> entry,
      TierDefinition tier,
      @Nullable Object flow,
      HttpServletResponse response) {
    try {
      if (entry.enter(tier.priority(), flow)) {
        return true;
      }
      // For the access log, and for a client that has only shut its output.
      beginRefusal(response);
      return false;
    } catch (Gate.Refused refused) {
      throwUnlessStopped(tier, refused);
      return true;
    }
  }

  /** A tier with no limits outlives the scheduler, so that health can report its failure. */
  static void throwUnlessStopped(TierDefinition tier, Gate.Refused refused) {
    if (tier.mayRefuse() || refused.reason() != Gate.Refused.Reason.DRAINING) {
      throw refused;
    }
  }

  static void beginRefusal(HttpServletResponse response) {
    response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
    response.setHeader("Retry-After", "1");
  }

  /** Not {@code sendError}, which would run the application's error page for each of a flood. */
  static void writeRefusal(HttpServletResponse response, Gate.Refused why) throws IOException {
    byte[] body =
        """
        {"title":"Service Unavailable","status":503,\
        "detail":"The service is too busy. Try again shortly.","reason":"%s"}\
        """
            .formatted(why.reason())
            .getBytes(UTF_8);
    beginRefusal(response);
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}
