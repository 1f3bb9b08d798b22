package duppy.servlet;

import duppy.api.sync.Gate;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs the rest of a filter chain for a visit, and answers the requests that are refused. */
record Dispatches(PriorityFilter.Refusal refusal) {
  /** For each dispatch but the first. */
  void serveAgain(
      Visit<?> visit, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (!refuseLateBody(visit, request, response)) {
      try (var _ = visit.join()) {
        serve(visit, request, response, chain);
      }
    }
  }

  void serve(
      Visit<?> visit, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    try {
      chain.doFilter(RankedRequest.of(visit, request), RankedResponse.of(visit, response));
    } catch (IOException | ServletException | RuntimeException failure) {
      if (!refuseLateBody(visit, request, response)) {
        throw failure;
      }
      return;
    }
    var _ = refuseLateBody(visit, request, response);
  }

  /** The client is told to try again, whatever the application made of its failed read. */
  private boolean refuseLateBody(
      Visit<?> visit, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Gate.Refused refused = visit.refusal();
    if (refused == null || visit.isAnswered || response.isCommitted() || request.isAsyncStarted()) {
      return false;
    }
    visit.isAnswered = true;
    resetAllButCors(response);
    refuse(request, response, refused);
    return true;
  }

  private static void resetAllButCors(HttpServletResponse response) {
    Map<String, List<String>> kept = new HashMap<>();
    for (String name : response.getHeaderNames()) {
      String lower = name.toLowerCase(Locale.ROOT);
      if (lower.startsWith("access-control-") || lower.equals("vary")) {
        kept.put(name, List.copyOf(response.getHeaders(name)));
      }
    }
    response.reset();
    kept.forEach((name, values) -> response.setHeader(name, String.join(", ", values)));
  }

  void refuse(HttpServletRequest request, HttpServletResponse response, Gate.Refused why)
      throws IOException, ServletException {
    response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
    response.setHeader("Retry-After", "1");
    refusal.write(request, response, why);
  }
}
