package duppy.examples.scopes;

import duppy.api.Body;
import duppy.api.Computation;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Scope;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Makes one page from three services. The first two park, and the third blocks. */
record Storefront(
    Scheduler<Priority> s,
    Callable<String> user,
    Callable<String> cart,
    Body<String, Exception> adverts) {
  String page() throws Exception {
    return Scope.run(
        s,
        scope -> {
          Computation<String> top = scope.fork(Priority.direct(10), user);
          Computation<String> middle = scope.fork(Priority.direct(10), cart);
          Computation<String> bottom = scope.fork(Priority.direct(30), this::advertsIfQuick);
          return top.join() + middle.join() + bottom.join();
        });
  }

  private String advertsIfQuick() throws Exception {
    try {
      return Scope.withTimeout(
          s, Duration.ofMillis(200), () -> s.call(Priority.threaded(30), adverts));
    } catch (TimeoutException slow) {
      return "";
    }
  }
}
