package duppy.examples.ivar;

import duppy.api.Event;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** Waits for another library's future inside a computation, without holding a worker. */
final class StageWithTimeout {
  private StageWithTimeout() {}

  static <T> T orElse(
      Scheduler<?> scheduler, CompletionStage<T> stage, Duration timeout, T fallback) {
    IVar<T> reply = IVar.from(stage);
    scheduler.await(Event.filled(reply), Event.delay(timeout));
    return reply.isDone() ? reply.join() : fallback;
  }
}
