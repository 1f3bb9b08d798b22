package duppy.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Does what its path says, and answers with what ran last, and at which priority. */
@SuppressWarnings("serial")
final class Application extends HttpServlet {
  final AtomicInteger dispatches = new AtomicInteger();
  final AtomicInteger onPlatformThreads = new AtomicInteger();
  final BlockingQueue<String> tenants = new LinkedBlockingQueue<>();
  final BlockingQueue<AsyncContext> suspended = new LinkedBlockingQueue<>();
  final BlockingQueue<AsyncContext> completed = new LinkedBlockingQueue<>();
  final BlockingQueue<Thread> readers = new LinkedBlockingQueue<>();
  final BlockingQueue<Throwable> failedReads = new LinkedBlockingQueue<>();
  final Semaphore held = new Semaphore(0);
  final Semaphore letGo = new Semaphore(0);

  private final Scheduler<Priority> scheduler;

  Application(Scheduler<Priority> scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    dispatches.incrementAndGet();
    if (!Thread.currentThread().isVirtual()) {
      onPlatformThreads.incrementAndGet();
    }
    String tenant = request.getHeader("Tenant");
    if (tenant != null) {
      tenants.add(tenant);
    }
    String kind = request.getDispatcherType().toString();
    switch (request.getServletPath()) {
      case "/throw" -> throw new IllegalStateException("On purpose.");
      case "/send-error" -> response.sendError(HttpServletResponse.SC_CONFLICT);
      case "/forward" -> request.getRequestDispatcher("/plain").forward(request, response);
      case "/suspend" -> suspended.add(listenedTo(request.startAsync()));
      case "/suspend-unwrapped" ->
          suspended.add(((ServletRequestWrapper) request).getRequest().startAsync());
      case "/time-out" -> request.startAsync().setTimeout(1);
      case "/dispatch" -> request.startAsync().dispatch("/plain");
      case "/dispatch-twice" -> {
        AsyncContext context = request.startAsync(request, response);
        context.start(() -> context.dispatch("/start"));
      }
      case "/throw-when-async" -> {
        if (request.getDispatcherType() == DispatcherType.ASYNC) {
          throw new IllegalStateException("On purpose.");
        }
        request.startAsync().dispatch();
      }
      case "/start" -> {
        AsyncContext context = request.startAsync();
        context.start(() -> finish(context, "task"));
      }
      case "/own-thread" -> {
        AsyncContext context = request.startAsync();
        Thread.ofPlatform().start(Requests.ranked(request, () -> finish(context, "own thread")));
      }
      case "/stream" -> {
        response.getWriter().print("str");
        response.flushBuffer();
        answer(response, "eam");
      }
      case "/write-listener" -> writeWhenPossible(request.startAsync());
      case "/read-listener" -> readWhenPossible(request.startAsync());
      case "/form" -> answer(response, reading(() -> request.getParameter("a")));
      case "/parts" -> {
        try {
          answer(response, reading(() -> request.getPart("a").getSize() + " bytes"));
        } catch (RuntimeException _) {
          // As frameworks do, which take any failure here for a bad request.
          response.sendError(HttpServletResponse.SC_BAD_REQUEST);
        }
      }
      case "/text" -> answer(response, reading(() -> request.getReader().readLine()));
      case "/bytes" ->
          answer(
              response, reading(() -> request.getInputStream().readAllBytes().length + " bytes"));
      case "/hold" -> {
        held.release();
        letGo.acquireUninterruptibly();
        answer(response, kind);
      }
      case "/move" -> {
        scheduler.reschedule(Priority.threaded(60));
        answer(response, kind);
      }
      default -> {
        response.setHeader("Client-Port", "" + request.getRemotePort());
        answer(response, kind);
        if (request.getDispatcherType() == DispatcherType.ERROR) {
          response.flushBuffer();
        }
      }
    }
  }

  String at(String what) {
    return what + " at " + scheduler.currentPriority().map(Priority::toString).orElse("none");
  }

  private void answer(ServletResponse response, String what) throws IOException {
    response.getWriter().print(at(what));
  }

  private void finish(AsyncContext context, String what) {
    try {
      answer(context.getResponse(), what);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    context.complete();
  }

  private interface Read {
    String run() throws IOException, ServletException;
  }

  private String reading(Read read) throws IOException, ServletException {
    readers.add(Thread.currentThread());
    return read.run();
  }

  private AsyncContext listenedTo(AsyncContext context) {
    context.addListener(
        new AsyncListener() {
          @Override
          public void onComplete(AsyncEvent event) {
            completed.add(event.getAsyncContext());
          }

          @Override
          public void onTimeout(AsyncEvent event) {}

          @Override
          public void onError(AsyncEvent event) {}

          @Override
          public void onStartAsync(AsyncEvent event) {}
        });
    return context;
  }

  private void writeWhenPossible(AsyncContext context) throws IOException {
    ServletOutputStream out = context.getResponse().getOutputStream();
    out.setWriteListener(
        new WriteListener() {
          private boolean hasWritten;

          @Override
          public void onWritePossible() throws IOException {
            if (!hasWritten) {
              hasWritten = true;
              out.write(at("writer").getBytes(US_ASCII));
            }
            if (out.isReady()) {
              context.complete();
            }
          }

          @Override
          public void onError(Throwable failure) {
            context.complete();
          }
        });
  }

  private void readWhenPossible(AsyncContext context) throws IOException {
    ServletInputStream in = context.getRequest().getInputStream();
    in.setReadListener(
        new ReadListener() {
          private int count;

          @Override
          public void onDataAvailable() throws IOException {
            while (!in.isFinished() && in.isReady()) {
              count += Math.max(0, in.read(new byte[64]));
            }
          }

          @Override
          public void onAllDataRead() {
            finish(context, count + " bytes");
          }

          @Override
          public void onError(Throwable failure) {
            failedReads.add(failure);
            context.complete();
          }
        });
  }
}
