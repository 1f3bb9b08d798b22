package duppy.benchmarks.footprint;

import duppy.api.Computation;
import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.CpuClock;
import duppy.benchmarks.harness.Heap;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.sockets.Server;
import duppy.benchmarks.threads.ThreadKind;
import duppy.benchmarks.timers.Delays;
import duppy.benchmarks.timers.TimerKind;
import duppy.benchmarks.timers.TimerService;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** What waiting costs: heap for each timer, computation and thread, and the CPU of an idle JVM. */
public final class FootprintRow {
  private static final Priority QUICK = Priority.immediate();

  private FootprintRow() {}

  public static Row of(Sizes sizes) {
    int timers = sizes.pick(200_000, 1_000);
    int parties = sizes.pick(20_000, 100);
    return new Row(
        "footprint",
        List.of(
            Case.brief(
                "pending timer",
                Contender.each(
                    List.of(
                        TimerKind.DUPPY,
                        TimerKind.FORK_JOIN,
                        TimerKind.SCHEDULED_POOL,
                        TimerKind.NETTY_NIO),
                    kind -> _ -> timers(kind, timers)),
                Target.limit(Metric.BYTES, 100)),
            Case.brief(
                "parked computation",
                List.of(
                    new Contender(
                        Contender.DUPPY, _ -> computations(Schedulers.mounted(1), parties)),
                    new Contender(
                        "duppy-portable", _ -> computations(Schedulers.portable(1), parties)),
                    new Contender(
                        "virtual-threads", _ -> threads(ThreadKind.VIRTUAL_THREADS, parties))),
                Target.limit(Metric.BYTES, 1_536)),
            Case.brief(
                "parked thread",
                Contender.each(List.of(ThreadKind.values()), kind -> _ -> threads(kind, parties)),
                Target.excess(Metric.BYTES, 100, "virtual-threads")),
            Case.of(
                "idle process",
                200,
                1_500,
                List.of(
                    new Contender(Contender.DUPPY, FootprintRow::idleScheduler),
                    new Contender("bare-jvm", FootprintRow::idle)),
                Target.limit(Metric.CPU, 0.2))));
  }

  private static Sample timers(TimerKind kind, int count) throws InterruptedException {
    Object[] handles = new Object[count];
    try (TimerService timers = kind.start()) {
      timers.settle();
      long before = Heap.liveBytes();
      Arrays.setAll(handles, i -> timers.set(Delays.LONG.get(i), () -> {}));
      timers.settle();
      long after = Heap.liveBytes();
      Verify.count("pending timers", count, Arrays.stream(handles).filter(timers::cancel).count());
      return bytesEach(after - before, count);
    }
  }

  private static Sample computations(Scheduler<Priority> scheduler, int count)
      throws InterruptedException {
    try (scheduler) {
      Runnable[] resumers = new Runnable[count];
      AtomicInteger parked = new AtomicInteger();
      Consumer<Runnable> register = resumer -> resumers[parked.getAndIncrement()] = resumer;
      CountDownLatch ended = new CountDownLatch(count);
      Callable<Boolean> body =
          () -> {
            scheduler.suspend(QUICK, register);
            ended.countDown();
            return true;
          };
      long before = Heap.liveBytes();
      for (int i = 0; i < count; i++) {
        scheduler.spawn(QUICK, body);
      }
      // There is one worker, so this runs after the last of them has parked.
      scheduler.spawn(QUICK, () -> true).join();
      Verify.count("parked computations", count, parked.get());
      long after = Heap.liveBytes();
      Verify.count("unfinished computations", count, ended.getCount());
      Arrays.stream(resumers).forEach(Runnable::run);
      Verify.await("computations", ended);
      return bytesEach(after - before, count);
    }
  }

  private static Sample threads(ThreadKind kind, int count) throws InterruptedException {
    try (ThreadKind.Source source = kind.start(1)) {
      return threads(source, count);
    }
  }

  private static Sample threads(ThreadKind.Source source, int count) throws InterruptedException {
    Thread[] threads = new Thread[count];
    AtomicBoolean released = new AtomicBoolean();
    CountDownLatch ended = new CountDownLatch(count);
    Runnable body =
        () -> {
          while (!released.get()) {
            LockSupport.park();
          }
          ended.countDown();
        };
    long before = Heap.liveBytes();
    Arrays.setAll(threads, _ -> source.start(body));
    Verify.reaches(
        "parked threads",
        count,
        () ->
            Arrays.stream(threads).filter(each -> each.getState() == Thread.State.WAITING).count());
    long after = Heap.liveBytes();
    released.set(true);
    Arrays.stream(threads).forEach(LockSupport::unpark);
    Verify.await("threads", ended);
    return bytesEach(after - before, count);
  }

  /** A server with nothing to do: it waits for a client, and has a distant timer. */
  private static Sample idleScheduler(Duration length) throws IOException, InterruptedException {
    try (Scheduler<Priority> scheduler = Schedulers.mounted(2);
        Listener listener = Io.of(scheduler).listen(Server.anyLoopbackPort())) {
      Computation<Connection> accepting = scheduler.run(QUICK, listener::accept);
      Handle timer = scheduler.schedule(QUICK, Duration.ofHours(1), () -> {});
      Sample sample = idle(length);
      Verify.that(timer.cancel() && accepting.cancel(), "The scheduler was not waiting all along.");
      Verify.reaches("cancelled accept", 1, () -> accepting.result().isDone() ? 1 : 0);
      return sample;
    }
  }

  private static Sample idle(Duration length) throws InterruptedException {
    CpuClock clock = new CpuClock(ProcessHandle.current());
    // The compiler may still be busy with the set-up.
    Thread.sleep(length.dividedBy(5));
    return Sample.of(Metric.CPU, clock.percentOver(length));
  }

  private static Sample bytesEach(long bytes, int count) {
    return Sample.of(Metric.BYTES, (double) bytes / count);
  }
}
