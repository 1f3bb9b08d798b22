package duppy.api.internal.worker;

import duppy.api.Scheduler;
import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Job;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.SpinLock;
import duppy.api.internal.thread.EngineThread;
import duppy.api.internal.thread.Host;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The reused threads that run Threaded jobs. One is listed as idle before it returns its slot, so a
 * new thread is made only when all the others hold slots: there are never more than the budget.
 */
public final class Auxiliaries {
  private static final long KEEP_ALIVE_NANOS = 10 * Nanos.SECOND;

  private final Core core;
  private final SpinLock lock = new SpinLock();

  /** The most recently used, whose stack is warm. The rest link from it, which takes no memory. */
  private @Nullable Auxiliary idle;

  private int count;

  public Auxiliaries(Core core) {
    this.core = core;
  }

  /** Runs a job for which {@code worker} has taken a slot. */
  void handOff(Job job, int worker) {
    core.watchdog.ensureNotIdle();
    lock.lock();
    Auxiliary auxiliary = takeIdle();
    if (auxiliary == null) {
      count++;
    }
    lock.unlock();
    if (auxiliary != null) {
      auxiliary.give(job, worker);
      return;
    }
    try {
      core.crew.start(new Auxiliary(job, worker).thread);
    } catch (OutOfMemoryError noThread) {
      lock.lock();
      count--;
      lock.unlock();
      core.ranked.putBack(job);
      // The event thread retries, and must be awake to do it soon.
      core.watchdog.ensureAlert();
      core.failures.reportNoThread(noThread);
    }
  }

  public Scheduler.Reservation reserve() {
    core.ranked.changeSlots(1);
    core.dispatcher.wakeForReadyWork();
    AtomicBoolean returned = new AtomicBoolean();
    return () -> {
      if (returned.compareAndSet(false, true)) {
        core.ranked.changeSlots(-1);
        dismissSurplus();
      }
    };
  }

  /** Ends the idle threads above the budget, which after a stop is all of them. */
  public void dismissSurplus() {
    while (true) {
      lock.lock();
      int allowed = core.lifecycle.isStopping() ? 0 : core.ranked.slots();
      Auxiliary surplus = count > allowed ? takeIdle() : null;
      if (surplus != null) {
        count--;
      }
      lock.unlock();
      if (surplus == null) {
        return;
      }
      surplus.dismiss();
    }
  }

  private @Nullable Auxiliary takeIdle() {
    Auxiliary taken = idle;
    if (taken != null) {
      idle = taken.nextIdle;
      taken.nextIdle = null;
    }
    return taken;
  }

  private final class Auxiliary {
    final EngineThread thread = core.crew.create(Host.Role.AUXILIARY, null, _ -> work());
    @Nullable Auxiliary nextIdle;

    /** Written before {@code mailbox}. */
    private int givenBy;

    private volatile @Nullable Job mailbox;
    private volatile boolean dismissed;

    Auxiliary(Job job, int worker) {
      givenBy = worker;
      mailbox = job;
    }

    void give(Job job, int worker) {
      givenBy = worker;
      mailbox = job;
      core.host.unpark(thread);
    }

    void dismiss() {
      dismissed = true;
      core.host.unpark(thread);
    }

    private void work() {
      long leaveAtNanos = Nanos.NEVER;
      while (!dismissed) {
        if (mailbox != null) {
          runWhileJobsFollow();
          becomeIdle();
          // In virtual time a deadline here would make the clock run on before a deadlock shows.
          leaveAtNanos =
              core.host.isRealTime() ? core.host.nowNanos() + KEEP_ALIVE_NANOS : Nanos.NEVER;
        } else if (core.host.nowNanos() >= leaveAtNanos) {
          leaveAtNanos = Nanos.NEVER;
          leaveIfIdle();
        } else {
          Thread.interrupted();
          core.host.park(leaveAtNanos, Host.Pause.IDLE);
        }
      }
    }

    /** One that is no longer listed has a job on the way. */
    private void leaveIfIdle() {
      lock.lock();
      Auxiliary before = null;
      for (Auxiliary each = idle; each != null; before = each, each = each.nextIdle) {
        if (each.equals(this)) {
          if (before == null) {
            idle = nextIdle;
          } else {
            before.nextIdle = nextIdle;
          }
          count--;
          dismissed = true;
          break;
        }
      }
      lock.unlock();
    }

    private void runWhileJobsFollow() {
      Job job = mailbox;
      mailbox = null;
      while (job != null) {
        Thread.interrupted();
        thread.seat.execute(job);
        core.host.betweenJobs();
        job = core.ranked.takeKeepingSlot(givenBy);
      }
    }

    private void becomeIdle() {
      lock.lock();
      nextIdle = idle;
      idle = this;
      lock.unlock();
      core.ranked.returnSlot();
      core.dispatcher.wakeForReadyWork();
      dismissSurplus();
    }
  }
}
