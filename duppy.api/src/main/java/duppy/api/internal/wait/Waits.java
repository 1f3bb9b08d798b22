package duppy.api.internal.wait;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.Workers;

/** Makes one scheduler's waits, and holds what they share. */
public record Waits(Platform platform, RunState state, Dispatcher dispatcher, Workers workers) {
  /** Makes a wait after which {@code job} will be ready at {@code level}. */
  public Wait releasing(Job job, PriorityLevel level) {
    return new Wait(this, job, level, null);
  }

  public Wait blockingCaller() {
    return new Wait(this, null, null, Thread.currentThread());
  }

  /** Makes a wait that unparks the calling ranked thread, which goes on at {@code level}. */
  public Wait unparkingCaller(PriorityLevel level) {
    return new Wait(this, null, level, Thread.currentThread());
  }
}
