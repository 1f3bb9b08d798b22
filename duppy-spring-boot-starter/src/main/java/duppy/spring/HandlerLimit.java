package duppy.spring;

import duppy.api.Cancelled;
import duppy.api.sync.Permits;
import jakarta.servlet.ServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Keeps the meaning of a server's {@code threads.max}, where the application has set that: no more
 * handlers run at once. A pool of that size would serve in order of arrival; these wait by rank.
 */
final class HandlerLimit {
  /** What Tomcat and Jetty have by default. */
  static final int USUAL_THREADS = 200;

  private static final String ATTRIBUTE = HandlerLimit.class.getName();
  private static final int PARTS_TO_RESERVE_ONE = 5;

  private final Tiers tiers;
  private final Environment environment;
  private volatile @Nullable Permits permits;
  private boolean isDecided;

  HandlerLimit(Tiers tiers, Environment environment) {
    this.tiers = tiers;
    this.environment = environment;
  }

  /**
   * Called as each connector or server is made, with the threads that it would have had. The first
   * is the application's main one, and decides.
   */
  synchronized void follow(String property, int threads) {
    if (isDecided) {
      return;
    }
    isDecided = true;
    int most =
        Binder.get(environment)
            .bind(property, Integer.class)
            .orElseGet(() -> threads == USUAL_THREADS ? 0 : threads);
    if (most > 0) {
      int reserved = Math.min(most - 1, Math.ceilDiv(most, PARTS_TO_RESERVE_ONE));
      permits = Permits.of(tiers.scheduler, most).reserve(reserved, tiers.normal.rank());
    }
  }

  /** Called in place of {@link #follow} for one that keeps its own threads, and so its limit. */
  synchronized void decline() {
    isDecided = true;
  }

  void acquire(ServletRequest request) {
    Permits limit = permits;
    if (limit != null) {
      try {
        limit.acquire();
        request.setAttribute(ATTRIBUTE, limit);
      } catch (Cancelled _) {
        // The server or the scheduler is stopping, and an accepted request is still served.
      }
    }
  }

  /** Called at the end of each dispatch. */
  void release(ServletRequest request) {
    if (permits != null && request.getAttribute(ATTRIBUTE) instanceof Permits held) {
      request.removeAttribute(ATTRIBUTE);
      held.release();
    }
  }
}
