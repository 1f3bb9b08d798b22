package duppy.web.shop;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** The usual remedy, for comparison: only so many requests run at once, and the rest wait. */
record SemaphoreFilter(Semaphore running) implements Filter {
  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    running.acquireUninterruptibly();
    try {
      chain.doFilter(request, response);
    } finally {
      running.release();
    }
  }
}
