package duppy.benchmarks.resume;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.VirtualThreads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A thousand threads of control that give way to each other. An operation is one resume. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ResumeJmh {
  static final int PARTIES = 1_000;

  /** Who runs the parties. */
  public enum Kind {
    DUPPY,
    DUPPY_DIRECT,
    DUPPY_PORTABLE,
    VIRTUAL_THREADS
  }

  @Param("DUPPY")
  public Kind kind;

  @Param("1")
  public int threads;

  @Param("500000")
  public int operations;

  private Executor starter;
  private Runnable giveWay;
  private Runnable stop;

  @Setup
  public void start() {
    switch (kind) {
      case DUPPY -> use(Schedulers.mounted(threads), Priority.immediate());
      case DUPPY_DIRECT -> use(Schedulers.mounted(threads), Priority.direct(0));
      case DUPPY_PORTABLE -> use(Schedulers.portable(threads), Priority.immediate());
      case VIRTUAL_THREADS -> {
        VirtualThreads.useCarriers(threads);
        starter = Thread::startVirtualThread;
        giveWay = Thread::yield;
        stop = () -> {};
      }
    }
  }

  private void use(Scheduler<Priority> scheduler, Priority priority) {
    starter = party -> scheduler.spawn(priority, Executors.callable(party));
    giveWay = () -> scheduler.reschedule(priority);
    stop = scheduler::close;
  }

  @TearDown
  public void stop() {
    stop.run();
  }

  @Benchmark
  public void resume() throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(PARTIES);
    LongAdder resumes = new LongAdder();
    int turns = operations / PARTIES;
    Runnable party =
        () -> {
          int turn = 0;
          for (; turn < turns; turn++) {
            giveWay.run();
          }
          resumes.add(turn);
          ended.countDown();
        };
    // One party starts the others, so that the first cannot finish before the last exists.
    starter.execute(() -> {
      for (int i = 0; i < PARTIES; i++) {
        starter.execute(party);
      }
    });
    Verify.await("parties", ended);
    Verify.count("resumes", operations, resumes.sum());
  }
}
