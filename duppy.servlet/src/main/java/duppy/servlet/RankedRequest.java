package duppy.servlet;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells a visit when its request goes async, and when it waits for its body. */
final class RankedRequest extends HttpServletRequestWrapper {
  private final Visit<?> visit;

  private RankedRequest(Visit<?> visit, HttpServletRequest request) {
    super(request);
    this.visit = visit;
  }

  /** A later dispatch may bring the wrapper back, under those of others. */
  static HttpServletRequest of(Visit<?> visit, HttpServletRequest request) {
    for (ServletRequest each = request;
        each instanceof ServletRequestWrapper wrapper;
        each = wrapper.getRequest()) {
      if (each instanceof RankedRequest ranked && ranked.visit.equals(visit)) {
        return request;
      }
    }
    return visit.wrappers.of(
        request, HttpServletRequest.class, original -> new RankedRequest(visit, original));
  }

  @Override
  public AsyncContext startAsync() {
    return started(super.startAsync());
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
    return started(super.startAsync(request, response));
  }

  private AsyncContext started(AsyncContext context) {
    visit.awaitCompletion(context);
    return RankedAsyncContext.of(visit, context);
  }

  @Override
  public @Nullable AsyncContext getAsyncContext() {
    // Spring's mock has none before it is started.
    AsyncContext context = super.getAsyncContext();
    return context == null ? null : RankedAsyncContext.of(visit, context);
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    return visit.wrappers.latestOf(
        this,
        super.getInputStream(),
        ServletInputStream.class,
        body -> new BodyStream(visit, body));
  }

  @Override
  public BufferedReader getReader() throws IOException {
    return visit.wrappers.latestOf(
        this,
        super.getReader(),
        BufferedReader.class,
        body -> new BufferedReader(new BodyReader(visit, body)));
  }

  @Override
  public @Nullable String getParameter(String name) {
    try (var form = new FormRead()) {
      return form.arrived(super.getParameter(name));
    }
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    try (var form = new FormRead()) {
      return form.arrived(super.getParameterValues(name));
    }
  }

  @Override
  public Enumeration<String> getParameterNames() {
    try (var form = new FormRead()) {
      return form.arrived(super.getParameterNames());
    }
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    try (var form = new FormRead()) {
      return form.arrived(super.getParameterMap());
    }
  }

  @Override
  public @Nullable Part getPart(String name) throws IOException, ServletException {
    try (var form = new FormRead()) {
      return form.arrived(super.getPart(name));
    }
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    try (var form = new FormRead()) {
      return form.arrived(super.getParts());
    }
  }

  /** A call in which the container may read a form by itself. */
  private final class FormRead implements AutoCloseable {
    private boolean isWaiting;

    FormRead() {
      String type = getContentType();
      isWaiting =
          type != null
              && (startsWith(type, "multipart/") || startsWith(type, "application/x-www-form"));
      if (isWaiting) {
        visit.beforeForm(getContentLengthLong());
      }
    }

    <T extends @Nullable Object> T arrived(T value) {
      if (isWaiting) {
        isWaiting = false;
        visit.afterRead(0);
      }
      return value;
    }

    @Override
    public void close() {
      if (isWaiting) {
        visit.endWait();
      }
    }
  }

  private static boolean startsWith(String type, String prefix) {
    return type.regionMatches(true, 0, prefix, 0, prefix.length());
  }
}
