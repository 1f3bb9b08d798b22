package duppy.examples.start;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;

/** A clock that keeps time while a computation waits for something slow. */
public final class Hello {
  private Hello() {}

  public static void main(String[] args) {
    try (Scheduler<Priority> s = Scheduler.standard().pool("domains:1").build()) {
      s.start();
      s.every(Priority.direct(0), Duration.ofMillis(20), _ -> IO.println("tick"));
      IO.println(s.spawn(Priority.immediate(), () -> greet(s)).join());
    }
  }

  static String greet(Scheduler<Priority> s) throws InterruptedException {
    String name = s.call(Priority.threaded(40), Hello::slowLookup); // Parks. The ticks go on.
    return "Hello, " + name;
  }

  static String slowLookup() throws InterruptedException {
    Thread.sleep(100);
    return "Duppy";
  }
}
