package duppy.api.internal.worker;

import duppy.api.internal.queue.Partitions;
import duppy.api.internal.runner.Reporter;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicInteger;

/** Asks the pool for another worker each time saturation has lasted for {@code growAfter}. */
public final class PoolGrowth implements Housekeeping {
  private final Runner.Context context;
  private final Workers workers;
  private final Reporter reporter;
  private final Runnable ask = this::ask;
  private final String poolName;
  private final long growAfterNanos;
  private long saturatedSinceNanos = Nanos.NEVER;

  // Saturation does not count while a question is open.
  private int asked;
  private final AtomicInteger answered = new AtomicInteger();

  public PoolGrowth(Workers workers, Reporter reporter, String poolName, long growAfterNanos) {
    context = workers.threads.context;
    this.workers = workers;
    this.reporter = reporter;
    this.poolName = poolName;
    this.growAfterNanos = growAfterNanos;
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    if (!saturated || answered.get() < asked) {
      saturatedSinceNanos = Nanos.NEVER;
    } else if (saturatedSinceNanos == Nanos.NEVER) {
      saturatedSinceNanos = nowNanos;
    } else if (nowNanos - saturatedSinceNanos >= growAfterNanos) {
      // Reset first, or a report that finds the heap full would be tried again in every round.
      saturatedSinceNanos = Nanos.NEVER;
      asked += reporter.report(ask) ? 1 : 0;
    }
  }

  private void ask() {
    try {
      int count = workers.all().length;
      if (count < Partitions.MOST_WORKERS
          && context.pool().shouldGrow(count)
          && !context.state().isStopping()) {
        workers.grow();
        reporter.log("Pool " + poolName + " grew to " + (count + 1) + " workers.");
        context.tracer().grew(poolName, count + 1);
      }
    } finally {
      answered.incrementAndGet();
    }
  }
}
