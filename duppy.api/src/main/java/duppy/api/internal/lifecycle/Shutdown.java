package duppy.api.internal.lifecycle;

import duppy.api.internal.admission.Abortable;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.BackgroundQueue;
import duppy.api.internal.runner.OnDemandPool;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.timer.Timer;
import duppy.api.internal.worker.Carrier;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.PoolGrowth;
import duppy.api.internal.worker.Shared;
import duppy.api.internal.worker.Worker;
import duppy.api.internal.worker.Workers;
import java.util.stream.Stream;

/** The end of a scheduler, step by step, on the event thread. Nothing new is admitted by now. */
public record Shutdown(
    Shared shared,
    Admission admission,
    Dispatcher dispatcher,
    Workers workers,
    PoolGrowth growth,
    OnDemandPool spares,
    BackgroundQueue unwinder,
    BackgroundQueue reports) {
  private static final long ROUND_NANOS = 10 * Nanos.MILLI;

  private static final int QUICK_ROUNDS = 10;

  /** A search of the ready queue holds its lock for long. */
  private static final int SEARCH_ROUNDS = 1000;

  /** A stretch cannot be taken off its carrier. One this long is left to end by itself. */
  private static final long LONGEST_STRETCH_NANOS = 100 * Nanos.MILLI;

  /** Safe to begin again. */
  void run(Lifecycle lifecycle) {
    ThreadRegistry threads = workers.threads;
    // 1. End every wait. A parked computation goes to the unwinder, to throw Cancelled.
    boolean runsReadyTasks = !shared.state().isStopping();
    endWaits();

    // 2. For a close or a crash, let the ready tasks run. Then it is a stop like any other.
    if (runsReadyTasks) {
      for (int round = 1; !shared.state().isStopping() && hasWorkLeft(); round++) {
        workers.preemption.observe(shared.getAsLong(), false);
        workers.blockingPool.keep(shared.getAsLong());
        workers.offerStrandedJobs();
        growth.observe(shared.getAsLong(), workers.hasWork() && !workers.hasSleepers());
        if (round % SEARCH_ROUNDS == QUICK_ROUNDS) {
          dispatcher.dropReadyComputations();
        }
        if (round % QUICK_ROUNDS == 0) {
          unwinder.helpIfStuck();
          if (threads.runners().stream().anyMatch(Shutdown::isExiting)) {
            break;
          }
        }
        pause(ROUND_NANOS / QUICK_ROUNDS);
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
      spares.shrinkTo(0);
      workers.blockingPool.threads.shrinkTo(0);
      workers.preemption.carriers.shrinkTo(0);
      // With every other thread ended, work that is left waits for the exiting job.
      boolean finished =
          hasExitingJob || (admission.registered().isEmpty() && !reports.isPending());
      if (finished && !unwinder.isPending() && threads.tryClose(hasExitingJob)) {
        break;
      }
      long now = shared.platform().nowNanos();
      if (now >= helpAtNanos) {
        helpAtNanos = now + ROUND_NANOS;
        unwinder.helpIfStuck();
        reports.keep(now);
        for (Runner runner : threads.runners()) {
          runner.isAbandoned |=
              runner.observe(now) >= LONGEST_STRETCH_NANOS
                  && runner.outerJob() instanceof ThreadJob;
          hasExitingJob |= abandonIfExiting(runner);
        }
      }
      if (lifecycle.takeDueInterrupt(now)) {
        threads.interruptAll();
      }
      pause(ROUND_NANOS);
    }

    // 5. Close the poller of a worker that was added while step 1 ran.
    closePollers();
  }

  /** A job in {@code System.exit} waits for the shutdown hooks, which may wait for this stop. */
  private boolean abandonIfExiting(Runner runner) {
    if (runner.exiting || !isExiting(runner)) {
      return runner.exiting;
    }
    runner.exiting = runner.isAbandoned = true;
    unwinder.add(_ -> runner.unlock());
    Carrier carrier = Carrier.of(runner);
    if (carrier != null) {
      carrier.dropBatch();
    }
    return true;
  }

  private static boolean isExiting(Runner runner) {
    return JvmExit.hasBegun()
        && Stream.concat(Stream.of(runner.thread), runner.busyThreads())
            .anyMatch(JvmExit::wasCalledBy);
  }

  private void endWaits() {
    admission.registered().forEach(Abortable::abort);
    shared.timers().clear(Timer::drop);
    closePollers();
  }

  private void closePollers() {
    for (Worker worker : workers.all()) {
      worker.driver.close();
    }
  }

  /** A look can miss a job that is between two queues, so nothing may stir while it looks. */
  private boolean hasWorkLeft() {
    long mark = workers.restMark();
    return shared.state().wasStarted()
        && (mark == Workers.STIRRING
            || workers.hasWork()
            || shared.chooser().anyMatch(_ -> true)
            || workers.restMark() != mark);
  }

  private void pause(long nanos) {
    Thread.interrupted();
    shared.platform().park(shared.platform().nowNanos() + nanos, Platform.Pause.IDLE);
  }
}
