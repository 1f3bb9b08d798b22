package duppy.integration.scheduler;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Stall;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** Makes schedulers, stops them after each test, and fails the test on an unexpected failure. */
abstract class Fixture {
  static final Duration LONG = ofDays(1);

  final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
  final BlockingQueue<Stall<Priority>> stalls = new LinkedBlockingQueue<>();
  final List<String> trace = new CopyOnWriteArrayList<>();
  Scheduler<Priority> s;

  private final List<Scheduler<Priority>> made = new ArrayList<>();
  private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
  private final List<Gate> gates = new CopyOnWriteArrayList<>();

  String engine() {
    return "mounted";
  }

  Scheduler.Builder<Priority> on(String pool) {
    return Scheduler.standard()
        .pool(pool)
        .onError((_, failure) -> errors.add(failure))
        .onFatal(errors::add)
        .onStall(stalls::add);
  }

  void build(Scheduler.Builder<Priority> builder) {
    System.setProperty("duppy.engine", engine());
    try {
      adopt(builder.build());
    } finally {
      System.clearProperty("duppy.engine");
    }
  }

  void adopt(Scheduler<Priority> scheduler) {
    s = scheduler;
    made.add(scheduler);
  }

  void start(Scheduler.Builder<Priority> builder) {
    build(builder);
    s.start();
  }

  void start(String pool) {
    start(on(pool));
  }

  @AfterEach
  void stopAll() {
    gates.forEach(Gate::open);
    for (Scheduler<Priority> scheduler : made) {
      assertThat(scheduler.stop(ofSeconds(20))).isEmpty();
    }
    assertThat(errors).isEmpty();
  }

  Gate gate() {
    Gate gate = new Gate();
    gates.add(gate);
    return gate;
  }

  /**
   * Returns once a task of {@code priority} is running, and holds it there until the gate opens.
   */
  Gate occupy(Priority priority) {
    Gate gate = gate();
    s.submit(priority, gate::pass);
    gate.awaitArrival();
    return gate;
  }

  Runnable note(String step) {
    return () -> trace.add(step);
  }

  void awaitTrace(int steps) {
    until(() -> trace.size() >= steps);
  }

  void awaitWaiting(int count) {
    until(() -> s.snapshot().waiting() == count);
  }

  /**
   * Runs a task at {@code priority} and waits for it, and so for what precedes it on one worker.
   */
  void runOne(Priority priority) {
    CompletableFuture<Boolean> ran = new CompletableFuture<>();
    s.submit(priority, () -> ran.complete(true));
    ran.join();
  }

  /** Waits for a state that nothing announces. The test's timeout is the limit. */
  static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (Thread.interrupted()) {
        throw new AssertionError("The condition never held.");
      }
      LockSupport.parkNanos(200_000);
    }
  }

  static void awaitCollection(Reference<?> reference) {
    until(() -> {
      System.gc();
      return reference.refersTo(null);
    });
  }

  /** Returns the names of the scheduler threads that were started during this test. */
  List<String> engineThreads() {
    return newThreads().map(Thread::getName).filter(name -> name.startsWith("duppy-")).toList();
  }

  Stream<Thread> newThreads() {
    return Thread.getAllStackTraces().keySet().stream().filter(t -> !threadsBefore.contains(t));
  }

  /** Blocks the threads that come to it until it is opened. */
  static final class Gate {
    private final Semaphore arrivals = new Semaphore(0);
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

    boolean pass() {
      arrivals.release();
      return opened.join();
    }

    void awaitArrival() {
      arrivals.acquireUninterruptibly();
    }

    void open() {
      opened.complete(true);
    }
  }
}
