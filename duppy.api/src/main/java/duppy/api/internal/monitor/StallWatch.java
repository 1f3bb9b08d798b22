package duppy.api.internal.monitor;

import duppy.api.RunningTask;
import duppy.api.Stall;
import duppy.api.internal.admission.Chooser;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.Consumer;

/** Reports, once each, a job that holds up a worker, and a budget that stays exhausted. */
public final class StallWatch implements Housekeeping {
  private final ThreadRegistry threads;
  private final Chooser chooser;
  private final long thresholdNanos;
  private final boolean threadedInPlace;
  private final Consumer<Stall<Object>> onStall;

  /** For each runner that has stalled, its count of jobs at that time. */
  private final Map<Runner, Integer> reported = new WeakHashMap<>();

  private long starvedSinceNanos = Nanos.NEVER;
  private boolean starvationReported;

  /** {@code onStall} is called on the event thread. */
  public StallWatch(
      ThreadRegistry threads,
      Chooser chooser,
      long thresholdNanos,
      Consumer<Stall<Object>> onStall) {
    this.threads = threads;
    this.chooser = chooser;
    this.thresholdNanos = thresholdNanos;
    threadedInPlace = threads.context.threadedInPlace();
    this.onStall = onStall;
  }

  @Override
  public void keep(long nowNanos) {
    for (Runner runner : threads.runners()) {
      int count = runner.jobCount();
      if (runner.observe(nowNanos) >= thresholdNanos
          && (threadedInPlace ? runner.isInsideHooks() : runner.duty != null)
          && !Objects.equals(reported.put(runner, count), count)) {
        runner
            .describe()
            .ifPresent(job ->
                onStall.accept(new Stall<>(Stall.Kind.WORKER, job.duration(), List.of(job))));
      }
    }
    if (starvedSinceNanos == Nanos.NEVER) {
      starvedSinceNanos = chooser.isStarvedOfSlots() ? nowNanos : Nanos.NEVER;
    } else if (!starvationReported && nowNanos - starvedSinceNanos >= thresholdNanos) {
      List<RunningTask<Object>> holders =
          threads.describe(runner -> runner.role == Platform.Role.AUXILIARY);
      if (!holders.isEmpty()) {
        starvationReported = true;
        onStall.accept(
            new Stall<>(
                Stall.Kind.BUDGET, Duration.ofNanos(nowNanos - starvedSinceNanos), holders));
      }
    }
  }

  /** Any round may be the last before a long sleep, which must not pass for a long starvation. */
  @Override
  public void observe(long nowNanos, boolean saturated) {
    if (starvedSinceNanos != Nanos.NEVER && !chooser.isStarvedOfSlots()) {
      starvedSinceNanos = Nanos.NEVER;
      starvationReported = false;
    }
  }

  /** On the threads pool, a caller of {@code run} can hold the turn while every worker sleeps. */
  @Override
  public boolean isPending() {
    return threadedInPlace || starvedSinceNanos != Nanos.NEVER;
  }
}
