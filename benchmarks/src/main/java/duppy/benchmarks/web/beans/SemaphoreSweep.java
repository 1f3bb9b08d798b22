package duppy.benchmarks.web.beans;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A fair semaphore, like that of the shop's {@code --semaphore}, whose size each request names. So
 * one JVM serves the whole sweep. A request also names the end of its round, when it stops waiting:
 * a small semaphore would take a minute to work off the backlog.
 */
public final class SemaphoreSweep implements Filter {
  private final Map<Integer, Semaphore> bySize = new ConcurrentHashMap<>();

  /** Returns what to add to a path, for a round that is over after {@code left}. */
  public static String query(int permits, Duration left) {
    return "?permits=" + permits + "&until=" + (System.currentTimeMillis() + left.toMillis());
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    String permits = request.getParameter("permits");
    if (permits == null) {
      chain.doFilter(request, response);
      return;
    }
    Semaphore running =
        bySize.computeIfAbsent(Integer.valueOf(permits), size -> new Semaphore(size, true));
    if (!acquire(running, Long.parseLong(request.getParameter("until")))) {
      ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
      return;
    }
    try {
      chain.doFilter(request, response);
    } finally {
      running.release();
    }
  }

  private static boolean acquire(Semaphore running, long untilMillis) throws ServletException {
    try {
      return running.tryAcquire(untilMillis - System.currentTimeMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new ServletException(stopping);
    }
  }
}
