package duppy.testkit.internal.time;

import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Blocking;
import duppy.api.internal.thread.EngineThread;
import duppy.api.internal.thread.Seat;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Watches in real time, from a thread of its own, so that no test hangs in silence. */
final class Guard {
  private static final Duration ROUND = Duration.ofMillis(50);

  private final VirtualHost host;
  private final Core core;
  private final Verdicts verdicts;
  private final Runnable stopAndInterrupt;
  private final Thread thread =
      Thread.ofPlatform().name("duppy-testkit-guard").daemon().unstarted(this::watch);
  private volatile Duration patience = Duration.ofSeconds(10);
  private volatile boolean dismissed;

  Guard(VirtualHost host, Core core, Verdicts verdicts, Runnable stopAndInterrupt) {
    this.host = host;
    this.core = core;
    this.verdicts = verdicts;
    this.stopAndInterrupt = stopAndInterrupt;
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
    Blocking.join(thread);
  }

  private void watch() {
    long seenProgress = -1;
    boolean seenBusy = false;
    // Counted in rounds, so that a pause of the whole JVM, as at a breakpoint, costs only one.
    long stillRounds = 0;
    boolean warned = false;
    while (!dismissed && !core.lifecycle.isTerminated()) {
      LockSupport.parkNanos(this, Nanos.of(ROUND));
      long progress = host.progress();
      boolean busy = isBusy();
      stillRounds = progress == seenProgress && busy == seenBusy ? stillRounds + 1 : 0;
      seenProgress = progress;
      seenBusy = busy;
      if (ROUND.multipliedBy(stillRounds).compareTo(patience) >= 0) {
        if (busy) {
          giveUp();
          return;
        }
        if (!warned && (core.dispatcher.hasWork() || core.timers.earliest() != Nanos.NEVER)) {
          warned = true;
          warnOfNeglect();
        }
      }
    }
  }

  /** The first slice of a {@code run} is user code too, though the driver keeps the baton. */
  private boolean isBusy() {
    return host.isDriven() || core.crew.seats().stream().anyMatch(Guard::isFirstSlice);
  }

  private static boolean isFirstSlice(Seat seat) {
    return !(seat.thread() instanceof EngineThread);
  }

  /** The stop comes before the release, so that no ready task starts out of turn. */
  private void giveUp() {
    verdicts.stuck(core, patience);
    stopAndInterrupt.run();
    host.abandon();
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
