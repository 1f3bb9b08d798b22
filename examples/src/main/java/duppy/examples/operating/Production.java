package duppy.examples.operating;

import duppy.api.Priority;
import duppy.api.RunningTask;
import duppy.api.Scheduler;
import duppy.io.nio.Listener;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** A scheduler set up, and shut down, as a server's would be. */
final class Production {
  private Production() {}

  static Scheduler<Priority> build(Consumer<String> log) {
    return Scheduler.standard()
        .maxPending(500_000)
        .stallAfter(Duration.ofMillis(100))
        .onStall(stall -> log.accept(stall.priority() + " stalls in " + stall.stack()))
        .onError((priority, failure) -> log.accept(priority + " failed: " + failure))
        .mxBean("main")
        .flightRecorder()
        .build();
  }

  static void finish(Scheduler<Priority> scheduler, Listener listener, Consumer<String> log)
      throws IOException {
    listener.close();
    if (!scheduler.drain(Duration.ofSeconds(20))) {
      log.accept("Some work was cut short.");
    }
  }

  static void shutDown(Scheduler<Priority> scheduler, Duration grace, Consumer<String> log) {
    for (RunningTask<Priority> stuck : scheduler.stop(grace)) {
      log.accept("Interrupted " + stuck.priority() + " in " + stuck.stack());
    }
  }
}
