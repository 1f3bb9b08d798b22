package duppy.benchmarks.overload;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.harness.Busy;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** What each limit of a band achieves under overload. */
public final class BandsRow {
  private static final Band BULK = Band.ranks(40, 63);
  private static final long TASK_NANOS = 200_000;
  private static final Duration MAX_WAIT = Duration.ofMillis(20);

  private BandsRow() {}

  public static Row of() {
    return new Row(
        "bands",
        List.of(
            Case.of(
                "a flood of the budget",
                500,
                1_500,
                List.of(
                    new Contender(
                        Contender.DUPPY, length -> urgentStart(length, 200, BULK.maxBlocking(48))),
                    new Contender("idle", length -> urgentStart(length, 0, BULK)),
                    new Contender("uncapped", length -> urgentStart(length, 200, BULK))),
                Target.ratio(Metric.P99, 2, "idle")),
            Case.of(
                "five times capacity",
                500,
                1_500,
                List.of(
                    new Contender(Contender.DUPPY, BandsRow::shedding),
                    new Contender("capacity", BandsRow::capacity)),
                Target.rate(Metric.BULK, 0.95, "capacity"),
                Target.limit(Metric.BACKLOG_GROWTH, 1.25)),
            share("a tenth for tasks of 10 us", 10_000),
            share("a tenth for tasks of 1 ms", 1_000_000)));
  }

  private static Case share(String name, long taskNanos) {
    return Case.of(
        name,
        300,
        500,
        List.of(new Contender(Contender.DUPPY, length -> share(length, taskNanos))),
        Target.floor(Metric.SHARE, 8),
        Target.limit(Metric.SHARE, 15));
  }

  /** Keeps that many tasks pending until the scheduler stops, and counts their runs. */
  private static LongAdder flood(
      Scheduler<Priority> s, Priority priority, int tasks, Runnable work) {
    LongAdder runs = new LongAdder();
    Runnable task =
        new Runnable() {
          @Override
          public void run() {
            work.run();
            runs.increment();
            try {
              s.submit(priority, this);
            } catch (RejectedExecutionException stopped) {
              // The round is over.
            }
          }
        };
    for (int i = 0; i < tasks; i++) {
      s.submit(priority, task);
    }
    return runs;
  }

  private static Sample urgentStart(Duration length, int exports, Band band) throws Exception {
    try (Scheduler<Priority> s = Schedulers.banded(2, band)) {
      LongAdder runs =
          flood(s, Priority.threaded(40), exports, () -> LockSupport.parkNanos(50_000_000));
      Verify.reaches("exports", 1, () -> exports == 0 || runs.sum() > 0 ? 1 : 0);
      return Probes.over(
          length,
          () -> {
            FutureTask<Long> start = new FutureTask<>(System::nanoTime);
            long submitted = System.nanoTime();
            s.submit(Priority.threaded(0), start);
            return start.get(20, TimeUnit.SECONDS) - submitted;
          });
    }
  }

  private static Sample capacity(Duration length) throws InterruptedException {
    try (Scheduler<Priority> s = Schedulers.mounted(1)) {
      long began = System.nanoTime();
      LongAdder runs = flood(s, Priority.direct(40), 16, () -> Busy.forNanos(TASK_NANOS));
      Thread.sleep(length);
      return Sample.of(Metric.BULK, runs.sum() * 1e9 / (System.nanoTime() - began));
    }
  }

  /** A refusal of urgent work throws, and so fails the round. */
  private static Sample shedding(Duration length) {
    try (Scheduler<Priority> s =
        Schedulers.banded(
            1, Band.ranks(0, 39).maxWait(MAX_WAIT.multipliedBy(5)), BULK.maxWait(MAX_WAIT))) {
      LongAdder runs = new LongAdder();
      Runnable task =
          () -> {
            Busy.forNanos(TASK_NANOS);
            runs.increment();
          };
      long[] longestBacklog = {1, 1};
      long offered = 0;
      long refused = 0;
      long began = System.nanoTime();
      for (long now = 0; now < length.toNanos(); now = System.nanoTime() - began) {
        for (; offered < 5 * now / TASK_NANOS; offered++) {
          try {
            s.submit(Priority.direct(40), task);
          } catch (RejectedExecutionException shed) {
            refused++;
          }
        }
        s.submit(Priority.direct(0), () -> {});
        int half = (int) (2 * now / length.toNanos());
        longestBacklog[half] = Math.max(longestBacklog[half], offered - refused - runs.sum());
        LockSupport.parkNanos(1_000_000);
      }
      Verify.count("refusals", refused, s.snapshot().bands().getLast().refused());
      return Sample.of(Metric.BULK, runs.sum() * 1e9 / (System.nanoTime() - began))
          .and(Metric.BACKLOG_GROWTH, (double) longestBacklog[1] / longestBacklog[0]);
    }
  }

  private static Sample share(Duration length, long taskNanos) throws InterruptedException {
    try (Scheduler<Priority> s = Schedulers.banded(2, BULK.minShare(0.1))) {
      flood(s, Priority.direct(0), 16, () -> Busy.forNanos(TASK_NANOS));
      LongAdder bulkNanos = new LongAdder();
      Runnable timed =
          () -> {
            long start = System.nanoTime();
            Busy.forNanos(taskNanos);
            bulkNanos.add(System.nanoTime() - start);
          };
      long began = System.nanoTime();
      flood(s, Priority.direct(40), 16, timed);
      Thread.sleep(length);
      return Sample.of(Metric.SHARE, 100.0 * bulkNanos.sum() / (2 * (System.nanoTime() - began)));
    }
  }
}
