package duppy.benchmarks.web.beans;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.AbstractPartitionedLimiter;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Netflix's limiter, set as its README sets it for servlets: the default limit, of which nine
 * tenths are promised to live traffic and one to batch.
 */
public final class AdaptiveLimit implements Filter {
  private static final int TOO_MANY_REQUESTS = 429;

  private final Limiter<String> limiter =
      new Partitions()
          .partitionResolver(path -> path.startsWith("/report") ? "batch" : "live")
          .partition("live", 0.9)
          .partition("batch", 0.1)
          .build();

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Limiter.Listener admitted =
        limiter.acquire(((HttpServletRequest) request).getRequestURI()).orElse(null);
    if (admitted == null) {
      ((HttpServletResponse) response).setStatus(TOO_MANY_REQUESTS);
      return;
    }
    try {
      chain.doFilter(request, response);
    } catch (IOException | ServletException | RuntimeException failure) {
      admitted.onIgnore();
      throw failure;
    }
    admitted.onSuccess();
  }

  private static final class Partitions
      extends AbstractPartitionedLimiter.Builder<Partitions, String> {
    @Override
    protected Partitions self() {
      return this;
    }
  }
}
