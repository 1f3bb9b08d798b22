package duppy.testkit.internal.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import duppy.api.Execution;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.EngineBuilder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of one check: a new pool, what it accepts, and the scheduler built on it. */
final class Trial {
  static final List<Priority> PRIORITIES =
      Arrays.stream(Execution.values())
          .flatMap(kind -> IntStream.range(0, 64).mapToObj(rank -> new Priority(kind, rank)))
          .toList();

  /** The one failure that a check throws on purpose. */
  static final class Planned extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final int MOST_ERRORS_SHOWN = 3;

  final Subject subject;

  private final ComputationEngine engine;
  private final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
  private @Nullable Witness pool;
  private volatile @Nullable Scheduler<Priority> scheduler;

  Trial(Subject subject, ComputationEngine engine) {
    this.subject = subject;
    this.engine = engine;
  }

  /** Made on first use, so that the pool's code runs under the time limit. */
  synchronized Witness pool() {
    if (pool == null) {
      pool = new Witness(subject.pools().get());
    }
    return pool;
  }

  int workersAccepting(Priority priority) {
    return (int) pool().workers().stream().filter(worker -> worker.test(priority)).count();
  }

  List<Priority> accepted() {
    List<Priority> accepted =
        PRIORITIES.stream().filter(priority -> workersAccepting(priority) > 0).toList();
    assertFalse(accepted.isEmpty(), "No worker accepts any priority.");
    return accepted;
  }

  List<Priority> accepted(Execution execution) {
    return accepted().stream().filter(priority -> priority.execution() == execution).toList();
  }

  /** Returns the most and the least urgent accepted priority of each class. */
  List<Priority> extremes() {
    return Arrays.stream(Execution.values())
        .map(this::accepted)
        .filter(ofClass -> !ofClass.isEmpty())
        .flatMap(ofClass -> List.of(ofClass.getFirst(), ofClass.getLast()).stream())
        .toList();
  }

  Scheduler<Priority> build(Consumer<Scheduler.Builder<Priority>> settings) {
    EngineBuilder<Priority> builder = new EngineBuilder<>();
    builder.rank(Priority::rank).classifier(Priority::execution).pool(pool());
    builder.onError((_, failure) -> note(failure)).onFatal(this::note).onStall(_ -> {});
    settings.accept(builder);
    Scheduler<Priority> built = builder.build(new DaemonPlatform(), engine);
    scheduler = built;
    return built;
  }

  Scheduler<Priority> start() {
    Scheduler<Priority> built = build(_ -> {});
    built.start();
    return built;
  }

  /** Checks what must hold after any use of a pool. */
  void conclude() {
    Scheduler<Priority> built = scheduler;
    if (built != null) {
      built.stop();
    }
    assertTrue(errors.isEmpty(), "A hook of the pool, or a task, threw.");
    assertEquals(0, pool().inside.get(), "Calls of enter that returned, less calls of leave");
    assertTrue(
        pool().mostInside.get() <= subject.mostBodiesAtOnce(),
        pool().mostInside + " bodies were let in at once, which is more than the pool claims.");
  }

  String dump() {
    Scheduler<Priority> built = scheduler;
    return built == null ? "" : built.dump();
  }

  Throwable withErrors(Throwable verdict) {
    errors.stream()
        .filter(error -> !error.equals(verdict))
        .limit(MOST_ERRORS_SHOWN)
        .forEach(verdict::addSuppressed);
    return verdict;
  }

  void abort() {
    Scheduler<Priority> built = scheduler;
    if (built != null) {
      built.stop(Duration.ZERO);
    }
  }

  private void note(Throwable failure) {
    if (!(failure instanceof Planned)) {
      errors.add(failure);
    }
  }
}
