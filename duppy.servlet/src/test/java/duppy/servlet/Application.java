package duppy.servlet;

import duppy.api.Priority;
import duppy.api.Scheduler;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Does what its path says, and answers with its dispatcher type and its priority. */
@SuppressWarnings("serial")
final class Application extends HttpServlet {
  final AtomicInteger dispatches = new AtomicInteger();
  final BlockingQueue<AsyncContext> suspended = new LinkedBlockingQueue<>();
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
    switch (request.getServletPath()) {
      case "/throw" -> throw new IllegalStateException("On purpose.");
      case "/send-error" -> response.sendError(HttpServletResponse.SC_CONFLICT);
      case "/forward" -> request.getRequestDispatcher("/plain").forward(request, response);
      case "/suspend" -> suspended.add(request.startAsync());
      case "/time-out" -> request.startAsync().setTimeout(1);
      case "/hold" -> {
        held.release();
        letGo.acquireUninterruptibly();
        answer(request, response);
      }
      case "/move" -> {
        scheduler.reschedule(Priority.threaded(60));
        answer(request, response);
      }
      default -> answer(request, response);
    }
  }

  private void answer(HttpServletRequest request, HttpServletResponse response) throws IOException {
    if (request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) instanceof Throwable failure) {
      response.setHeader("Failure", failure.getMessage());
    }
    response.setHeader("Client-Port", "" + request.getRemotePort());
    String priority = scheduler.currentPriority().map(Priority::toString).orElse("no priority");
    response.getWriter().print(request.getDispatcherType() + " at " + priority);
  }
}
