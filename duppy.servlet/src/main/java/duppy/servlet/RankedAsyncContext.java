package duppy.servlet;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Runs an async request's tasks and listeners at its priority. */
final class RankedAsyncContext implements AsyncContext {
  private final Visit<?> visit;
  private final AsyncContext context;

  private RankedAsyncContext(Visit<?> visit, AsyncContext context) {
    this.visit = visit;
    this.context = context;
  }

  static AsyncContext of(Visit<?> visit, AsyncContext context) {
    return visit.wrappers.of(
        context, AsyncContext.class, original -> new RankedAsyncContext(visit, original));
  }

  @Override
  public void start(Runnable task) {
    context.start(visit.ranked(task));
  }

  @Override
  public ServletRequest getRequest() {
    ServletRequest request = context.getRequest();
    return request instanceof HttpServletRequest http ? RankedRequest.of(visit, http) : request;
  }

  @Override
  public ServletResponse getResponse() {
    ServletResponse response = context.getResponse();
    return response instanceof HttpServletResponse http ? RankedResponse.of(visit, http) : response;
  }

  @Override
  public void addListener(AsyncListener listener) {
    context.addListener(new RankedListener(visit, listener));
  }

  @Override
  public void addListener(
      AsyncListener listener, ServletRequest request, ServletResponse response) {
    context.addListener(new RankedListener(visit, listener), request, response);
  }

  @Override
  public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
    return context.createListener(type);
  }

  @Override
  public boolean hasOriginalRequestAndResponse() {
    return context.hasOriginalRequestAndResponse();
  }

  @Override
  public void dispatch() {
    context.dispatch();
  }

  @Override
  public void dispatch(String path) {
    context.dispatch(path);
  }

  @Override
  public void dispatch(ServletContext application, String path) {
    context.dispatch(application, path);
  }

  @Override
  public void complete() {
    context.complete();
  }

  @Override
  public void setTimeout(long millis) {
    context.setTimeout(millis);
  }

  @Override
  public long getTimeout() {
    return context.getTimeout();
  }

  private record RankedListener(Visit<?> visit, AsyncListener listener) implements AsyncListener {
    @Override
    public void onTimeout(AsyncEvent event) throws IOException {
      try (var _ = visit.join()) {
        listener.onTimeout(withWrapper(event));
      }
    }

    @Override
    public void onError(AsyncEvent event) throws IOException {
      try (var _ = visit.join()) {
        listener.onError(withWrapper(event));
      }
    }

    @Override
    public void onStartAsync(AsyncEvent event) throws IOException {
      listener.onStartAsync(withWrapper(event));
    }

    /** Not at the request's priority: the connection's next request may be waiting for this. */
    @Override
    public void onComplete(AsyncEvent event) throws IOException {
      listener.onComplete(withWrapper(event));
    }

    private AsyncEvent withWrapper(AsyncEvent event) {
      return new AsyncEvent(
          of(visit, event.getAsyncContext()),
          event.getSuppliedRequest(),
          event.getSuppliedResponse(),
          event.getThrowable());
    }
  }
}
