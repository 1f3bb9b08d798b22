package duppy.testkit.internal.time;

import duppy.api.internal.engine.Engine;
import duppy.api.internal.runner.EngineThread;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.Joins;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Watches in real time, from a thread of its own, so that no test hangs in silence. */
final class HangDetector {
  private static final Duration ROUND = Duration.ofMillis(50);

  private final VirtualPlatform platform;
  private final Engine<?> engine;
  private final TestFailures failures;
  private final Thread thread =
      Thread.ofPlatform().name("duppy-testkit-guard").daemon().unstarted(this::watch);
  private volatile Duration patience = Duration.ofSeconds(10);
  private volatile boolean dismissed;

  HangDetector(VirtualPlatform platform, Engine<?> engine, TestFailures failures) {
    this.platform = platform;
    this.engine = engine;
    this.failures = failures;
  }

  void start() {
    thread.start();
  }

  void setPatience(Duration realTime) {
    patience = realTime;
  }

  void dismiss() {
    dismissed = true;
    LockSupport.unpark(thread);
    Joins.join(thread);
  }

  private void watch() {
    long seenProgress = -1;
    boolean seenBusy = false;
    // Counted in rounds, so that a pause of the whole JVM, as at a breakpoint, costs only one.
    long stillRounds = 0;
    boolean warned = false;
    while (!dismissed && !engine.view().state().isTerminated()) {
      LockSupport.parkNanos(this, Nanos.of(ROUND));
      long progress = platform.progress();
      boolean busy = isBusy();
      stillRounds = progress == seenProgress && busy == seenBusy ? stillRounds + 1 : 0;
      seenProgress = progress;
      seenBusy = busy;
      if (ROUND.multipliedBy(stillRounds).compareTo(patience) >= 0) {
        if (busy) {
          giveUp();
          return;
        }
        if (!warned
            && (engine.view().workers().hasWork()
                || engine.view().timers().earliest() != Nanos.NEVER)) {
          warned = true;
          warnOfNeglect();
        }
      }
    }
  }

  /**
   * The first slice of a {@code run} is user code too, though the driver keeps the right to run.
   */
  private boolean isBusy() {
    return platform.isDriven()
        || engine.view().threads().runners().stream().anyMatch(HangDetector::isFirstSlice);
  }

  private static boolean isFirstSlice(Runner runner) {
    return !(runner.thread instanceof EngineThread);
  }

  /** The stop comes before the release, so that no ready task starts beside the stuck one. */
  private void giveUp() {
    failures.stuck(engine, patience);
    engine.stop(Duration.ZERO);
    platform.abandon();
  }

  /** The test may have a good reason to be elsewhere, so this is no failure. */
  private void warnOfNeglect() {
    Log.write(
        System.Logger.Level.WARNING,
        "A virtual scheduler has work, but nothing has driven it for "
            + patience
            + ". Future.get, Thread.join and latches do not: call runUntilIdle or advance"
            + " before them, and close the scheduler at the end.",
        null);
  }
}
