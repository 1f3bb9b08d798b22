package duppy.servlet;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** For choosing a request's priority, and for keeping it on other threads. */
public final class Requests {
  private Requests() {}

  /**
   * {@return whether a request is for {@code path} or something below it} So {@code /report} covers
   * {@code /report/7}, and not {@code /reporter}. The request's path is the one that the container
   * has decoded and normalized. It is tried from the application's root and from its servlet's, so
   * the answer is the same whether the servlet is mapped to {@code /}, {@code /*} or {@code
   * /api/*}.
   *
   * @param request the request
   * @param path a path that starts with a slash, without the context path
   * @throws IllegalArgumentException if {@code path} does not start with a slash, or is a pattern
   */
  public static boolean isUnder(HttpServletRequest request, String path) {
    if (!path.startsWith("/") || path.indexOf('*') >= 0 || path.indexOf('{') >= 0) {
      throw new IllegalArgumentException(
          "A path starts with a slash and is no pattern, as /report, which covers all below it: "
              + path.replaceAll("\\p{Cntrl}", "?"));
    }
    String inServlet = request.getPathInfo();
    return inServlet == null
        ? covers(path, request.getServletPath())
        : covers(path, inServlet) || covers(path, request.getServletPath() + inServlet);
  }

  private static boolean covers(String path, @Nullable String requested) {
    int length = path.length() - (path.endsWith("/") ? 1 : 0);
    return requested != null
        && requested.regionMatches(0, path, 0, length)
        && (requested.length() == length || requested.charAt(length) == '/');
  }

  /**
   * {@return a task that runs {@code task} at the priority of a request} Any thread may run it, and
   * does not wait at the gate. If it starts before the request is complete, the request counts
   * until it has ended. If it starts later, only a ranked thread takes the priority.
   *
   * @param request a request that is not complete. If no filter has let it in, the result is {@code
   *     task} itself.
   * @param task work for that request
   */
  public static Runnable ranked(ServletRequest request, Runnable task) {
    requireNonNull(task, "task");
    Visit<?> visit = Visit.latestLetIn(request);
    return visit == null ? task : visit.ranked(task);
  }
}
