package duppy.api.internal.engine;

import duppy.api.internal.monitor.Running;
import duppy.api.internal.ready.Job;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.worker.Worker;
import java.util.Objects;

/** The end of a scheduler, step by step, on the event thread. Nothing new is admitted by now. */
final class Shutdown {
  private static final long ROUND_NANOS = 10 * Nanos.MILLI;

  private final Core core;
  private boolean hasExitingBody;

  Shutdown(Core core) {
    this.core = core;
  }

  void run() {
    // 1. End every wait. A parked computation becomes ready, to throw Cancelled.
    boolean crashed = !core.lifecycle.isStopping();
    endWaits();

    // 2. After a crash, let what is ready run. Then it is a stop like any other.
    if (crashed) {
      while (!core.lifecycle.isStopping() && hasWorkLeft()) {
        pause();
      }
      core.lifecycle.beginStop(Nanos.NEVER);
      endWaits();
    }

    // 3. Drop what is ready. Computations go to the unwinder, which needs no worker and no slot.
    // 4. Wait for the running bodies, the unwinding and the reports, and join their threads.
    long helpAtNanos = 0;
    while (true) {
      core.dispatcher.dropReady();
      releaseThreads();
      if (isDeserted() && core.crew.disband(hasExitingBody)) {
        break;
      }
      long now = core.host.nowNanos();
      if (now >= helpAtNanos) {
        helpAtNanos = now + ROUND_NANOS;
        core.unwinder.helpIfStuck();
        core.reporter.retry();
        for (Seat seat : core.crew.seats()) {
          seat.sighting.observe(seat, now);
          if (!seat.exiting && JvmExit.hasBegun() && seat.hasCalledExit()) {
            abandon(seat);
          }
        }
      }
      if (core.lifecycle.takeDueInterrupt(now)) {
        Running.interruptAll(core);
      }
      pause();
    }

    // 5. Close the poller of a worker that was added while step 1 ran.
    closePollers();
  }

  /** A body in {@code System.exit} waits for the shutdown hooks, which may wait for this stop. */
  private void abandon(Seat seat) {
    seat.exiting = true;
    hasExitingBody = true;
    core.unwinder.add(_ -> seat.unlock());
    Worker worker = seat.worker;
    while (worker != null && worker.nextOfBatch() != null) {
      Job job = Objects.requireNonNull(worker.nextOfBatch());
      worker.takeNextOfBatch();
      job.drop();
    }
  }

  private void endWaits() {
    core.admission.parties().forEach(Party::abort);
    core.timers.clear(alarm -> {
      if (alarm instanceof Job job) {
        job.drop();
      }
    });
    closePollers();
  }

  private void closePollers() {
    for (Worker worker : core.workers.all()) {
      worker.station.close();
    }
  }

  private boolean hasWorkLeft() {
    return core.lifecycle.wasStarted()
        && (core.dispatcher.hasWork()
            || core.ranked.isStarvedOfSlots()
            || !core.workers.areAllAsleep());
  }

  private void releaseThreads() {
    core.workers.wakeAll();
    core.auxiliaries.dismissSurplus();
    core.spares.wakeAll();
  }

  private boolean isDeserted() {
    // With every other thread ended, a party that is left waits for the exiting body.
    return (hasExitingBody || core.admission.parties().isEmpty())
        && core.unwinder.size() == 0
        && (hasExitingBody || core.reporter.size() == 0);
  }

  private void pause() {
    Thread.interrupted();
    core.host.park(core.host.nowNanos() + ROUND_NANOS, Host.Pause.IDLE);
  }
}
