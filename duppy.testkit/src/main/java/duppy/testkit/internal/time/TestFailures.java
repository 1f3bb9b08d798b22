package duppy.testkit.internal.time;

import duppy.api.internal.engine.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps what went wrong on the scheduler's threads, until the test's thread can throw it. */
final class TestFailures {
  private static final int MOST_FAILURES_KEPT = 10;

  private final long seed;
  private final List<AssertionError> failures = new ArrayList<>();
  private volatile @Nullable String stuck;
  private volatile boolean heard;

  TestFailures(long seed) {
    this.seed = seed;
  }

  synchronized void failed(String who, long nowNanos, Throwable cause) {
    if (failures.size() < MOST_FAILURES_KEPT) {
      failures.add(
          new AssertionError(
              "%s failed %s. If the test expects that, give the builder an onError."
                  .formatted(who, when(nowNanos)),
              cause));
    }
  }

  synchronized void throwFailures() {
    if (!failures.isEmpty()) {
      throw withFailures(failures.removeFirst());
    }
  }

  AssertionError deadlock(Engine<?> engine) {
    String advice =
        engine.view().state().wasStarted()
            ? "nothing can run and no timer is set. Virtual time does not wait for outside threads."
            : "the scheduler has not been started. Call start() first.";
    return withFailures(
        new AssertionError(report("Deadlock", engine, "The test waits, but " + advice)));
  }

  void stuck(Engine<?> engine, Duration patience) {
    stuck =
        report(
            "No progress",
            engine,
            ("The test has waited for %s of real time. Either the work never runs out, or a body"
                    + " blocks on a latch, a lock or a pool's turn, and no other can run to"
                    + " release it. Wait through the scheduler, or raise setPatience.")
                .formatted(patience));
  }

  boolean isStuck() {
    return stuck != null;
  }

  void throwIfStuck() {
    String report = stuck;
    if (report != null) {
      heard = true;
      throw withFailures(new AssertionError(report));
    }
  }

  /** For a close, which need not repeat what the test has been told. */
  void throwIfUnheard() {
    if (!heard) {
      throwIfStuck();
    }
  }

  private String report(String headline, Engine<?> engine, String explanation) {
    return "%s %s. %s\n%s"
        .formatted(headline, when(engine.now().toNanos()), explanation, engine.dump());
  }

  private String when(long nowNanos) {
    return "at " + Duration.ofNanos(nowNanos) + " of virtual time, with seed " + seed;
  }

  /** A task that failed is often why another waits in vain. */
  private synchronized AssertionError withFailures(AssertionError error) {
    failures.forEach(error::addSuppressed);
    failures.clear();
    return error;
  }
}
