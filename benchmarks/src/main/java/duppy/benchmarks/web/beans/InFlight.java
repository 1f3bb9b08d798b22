package duppy.benchmarks.web.beans;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the requests that a shop has not finished, which clients that gave up cannot know. */
public final class InFlight implements Filter {
  /** Answers with the count. */
  public static final String PATH = "/in-flight";

  private final AtomicInteger count = new AtomicInteger();

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (((HttpServletRequest) request).getRequestURI().equals(PATH)) {
      response.getWriter().print(count.get());
      return;
    }
    count.incrementAndGet();
    try {
      chain.doFilter(request, response);
    } finally {
      count.decrementAndGet();
    }
  }
}
