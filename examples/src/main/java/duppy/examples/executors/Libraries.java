package duppy.examples.executors;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.Executor;

/** Libraries that take an executor, each with the kind of priority that suits it. */
final class Libraries {
  private Libraries() {}

  static HttpClient client(Scheduler<Priority> scheduler) {
    return HttpClient.newBuilder().executor(scheduler.executor(Priority.threaded(20))).build();
  }

  /** Call this in a computation. It holds no worker and no slot while it waits. */
  static String fetch(HttpClient client, HttpRequest request) {
    return IVar.from(client.sendAsync(request, HttpResponse.BodyHandlers.ofString())).join().body();
  }

  /** For a library whose tasks are loops that last until it is closed. */
  static Executor forLoops(Scheduler<Priority> scheduler) {
    return loop -> scheduler.thread(Priority.threaded(20), loop);
  }
}
