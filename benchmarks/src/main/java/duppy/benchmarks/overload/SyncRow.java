package duppy.benchmarks.overload;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Permits;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.VirtualThreads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Permits, mutexes and checkpoints, beside what the JDK has for each. */
public final class SyncRow {
  private static final int PERMITS = 4;

  private interface Step {
    void run() throws InterruptedException;
  }

  private SyncRow() {}

  public static Row of(Sizes sizes) {
    int waiters = sizes.pick(500, 8);
    return new Row(
        "sync",
        List.of(
            Case.of(
                "urgent behind 500 for 4 permits",
                500,
                1_500,
                List.of(
                    new Contender(Contender.DUPPY, length -> permits(length, waiters)),
                    new Contender("fair-semaphore", length -> semaphore(length, waiters))),
                Target.ratio(Metric.P99, 0.05, "fair-semaphore")),
            uncontended(sizes, "uncontended permits", "permits", "semaphore"),
            uncontended(sizes, "uncontended mutex", "mutex", "lock"),
            uncontended(sizes, "checkpoint", "checkpoint", "clock")));
  }

  private static Case uncontended(Sizes sizes, String name, String own, String peer) {
    int operations = sizes.pick(2_000_000, 100);
    return Case.brief(
        name,
        List.of(
            new Contender(Contender.DUPPY, new Jmh(SyncJmh.class, own, operations, Map.of())),
            new Contender(peer, new Jmh(SyncJmh.class, peer, operations, Map.of()))),
        Target.ratio(Metric.TIME, 2, peer));
  }

  private static Sample permits(Duration length, int waiters) throws Exception {
    try (Scheduler<Priority> s = Schedulers.mounted(2)) {
      Permits permits = Permits.of(s, PERMITS);
      ThreadFactory bulk = s.threadFactory(Priority.direct(40));
      ThreadFactory urgent = s.threadFactory(Priority.direct(0));
      return urgentWait(length, waiters, bulk, urgent, permits::acquire, permits::release);
    }
  }

  private static Sample semaphore(Duration length, int waiters) throws Exception {
    VirtualThreads.useCarriers(2);
    Semaphore permits = new Semaphore(PERMITS, true);
    ThreadFactory threads = Thread.ofVirtual().factory();
    return urgentWait(length, waiters, threads, threads, permits::acquire, permits::release);
  }

  /** Each bulk thread holds a permit for a millisecond, again and again. */
  private static Sample urgentWait(
      Duration length,
      int waiters,
      ThreadFactory bulk,
      ThreadFactory urgent,
      Step acquire,
      Runnable release)
      throws Exception {
    AtomicBoolean over = new AtomicBoolean();
    LongAdder uses = new LongAdder();
    Callable<Boolean> user =
        () -> {
          while (!over.get()) {
            acquire.run();
            Thread.sleep(1);
            release.run();
            uses.increment();
          }
          return true;
        };
    Callable<Long> probe =
        () -> {
          long began = System.nanoTime();
          acquire.run();
          long waited = System.nanoTime() - began;
          release.run();
          return waited;
        };
    try (ExecutorService users = Executors.newThreadPerTaskExecutor(bulk);
        ExecutorService probes = Executors.newThreadPerTaskExecutor(urgent)) {
      List<Future<Boolean>> ends =
          Stream.generate(() -> users.submit(user)).limit(waiters).toList();
      Sample sample;
      try {
        Verify.reaches("first uses", 1, () -> uses.sum() >= waiters ? 1 : 0);
        sample = Probes.over(length, () -> probes.submit(probe).get(20, TimeUnit.SECONDS));
      } finally {
        over.set(true);
      }
      for (Future<Boolean> end : ends) {
        end.get(20, TimeUnit.SECONDS);
      }
      return sample;
    }
  }
}
