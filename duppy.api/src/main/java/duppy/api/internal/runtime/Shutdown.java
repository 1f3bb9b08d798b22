package duppy.api.internal.runtime;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.timer.Timers;
import java.util.List;
import java.util.stream.Stream;

/** The end of a scheduler, step by step, on the event thread. Nothing new is admitted by now. */
public record Shutdown(
    Platform platform,
    RunState state,
    Admission admission,
    Timers timers,
    ReadyQueue ready,
    Dispatcher dispatcher,
    Workers workers,
    ThreadRegistry threads,
    List<OnDemandPool> pools,
    BackgroundQueue unwinder,
    BackgroundQueue reports) {
  private static final long ROUND_NANOS = 10 * Nanos.MILLI;

  void run(Lifecycle lifecycle) {
    // 1. End every wait. A parked computation becomes ready, to throw Cancelled.
    boolean crashed = !state.isStopping();
    endWaits();

    // 2. After a crash, let what is ready run. Then it is a stop like any other.
    if (crashed) {
      while (!state.isStopping() && hasWorkLeft()) {
        pause();
      }
      lifecycle.beginStop(Nanos.NEVER);
      endWaits();
    }

    // 3. Drop what is ready. Computations go to the unwinder, which needs no worker and no slot.
    // 4. Wait for the running jobs, the unwinding and the reports, and join their threads.
    long helpAtNanos = 0;
    boolean hasExitingJob = false;
    while (true) {
      dispatcher.dropReady();
      workers.wakeAll();
      pools.forEach(pool -> pool.shrinkTo(0));
      // With every other thread ended, work that is left waits for the exiting job.
      boolean finished =
          hasExitingJob || (admission.registered().isEmpty() && !reports.isPending());
      if (finished && !unwinder.isPending() && threads.tryClose(hasExitingJob)) {
        break;
      }
      long now = platform.nowNanos();
      if (now >= helpAtNanos) {
        helpAtNanos = now + ROUND_NANOS;
        unwinder.helpIfStuck();
        reports.keep(now);
        for (Runner runner : threads.runners()) {
          runner.observe(now);
          hasExitingJob |= abandonIfExiting(runner);
        }
      }
      if (lifecycle.takeDueInterrupt(now)) {
        threads.interruptAll();
      }
      pause();
    }

    // 5. Close the poller of a worker that was added while step 1 ran.
    closePollers();
  }

  /** A job in {@code System.exit} waits for the shutdown hooks, which may wait for this stop. */
  private boolean abandonIfExiting(Runner runner) {
    if (runner.exiting
        || !JvmExit.hasBegun()
        || Stream.concat(Stream.of(runner.thread), runner.busyThreads())
            .noneMatch(JvmExit::wasCalledBy)) {
      return false;
    }
    runner.exiting = true;
    unwinder.add(_ -> runner.unlock());
    for (Worker lender : workers.all()) {
      lender.giveBack(runner);
    }
    Worker worker = runner.worker;
    for (Job job; worker != null && (job = worker.batch.takeNext()) != null; ) {
      job.drop();
    }
    return true;
  }

  private void endWaits() {
    admission.registered().forEach(Abortable::abort);
    timers.clear(Timer::drop);
    closePollers();
  }

  private void closePollers() {
    for (Worker worker : workers.all()) {
      worker.driver.close();
    }
  }

  private boolean hasWorkLeft() {
    return state.wasStarted()
        && (workers.hasWork() || ready.ranksWaitingForSlots() != 0 || !workers.areAllAsleep());
  }

  private void pause() {
    Thread.interrupted();
    platform.park(platform.nowNanos() + ROUND_NANOS, Platform.Pause.IDLE);
  }
}
