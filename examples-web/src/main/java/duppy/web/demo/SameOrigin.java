package duppy.web.demo;

import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Keeps other sites out. Their pages can reach loopback too, through the visitor's browser. */
final class SameOrigin {
  /** With any port, since a tunnel may change it. */
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d{1,5})?");

  private SameOrigin() {}

  /** Throws unless the request may be served. */
  static void check(HttpServletRequest request) {
    // A site that points its own name at loopback passes for the same origin, but sends that name.
    String host = request.getHeader(HttpHeaders.HOST);
    if (host == null || !LOOPBACK.matcher(host).matches()) {
      throw forbidden("Open this page at 127.0.0.1 or localhost.");
    }
    // A browser names the sending page's origin in all but these two, and a page cannot change it.
    boolean onlyReads = request.getMethod().equals("GET") || request.getMethod().equals("HEAD");
    if (!onlyReads && !("http://" + host).equalsIgnoreCase(request.getHeader(HttpHeaders.ORIGIN))) {
      throw forbidden("Only the shop's own page may start or stop a flood.");
    }
  }

  private static ResponseStatusException forbidden(String reason) {
    return new ResponseStatusException(HttpStatus.FORBIDDEN, reason);
  }
}
