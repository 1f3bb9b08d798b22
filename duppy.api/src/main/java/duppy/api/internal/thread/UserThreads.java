package duppy.api.internal.thread;

import duppy.api.internal.engine.Core;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Route;
import duppy.api.internal.worker.Worker;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The threads of {@code Scheduler.thread}, and the worker that each is counted against. */
public final class UserThreads {
  private final Core core;

  public UserThreads(Core core) {
    this.core = core;
  }

  public Thread start(Object priority, Runnable body) {
    Route route = core.lanes.route(priority);
    Callable<?> wrapped = core.settings.wrapRunnable(priority, body);
    core.admission.requireOpen();
    Worker home = claimHome(route);
    ThreadBody job = new ThreadBody(priority, route, wrapped, home);
    try {
      EngineThread thread = core.crew.create(Host.Role.USER, null, job::run);
      if (home != null) {
        thread.setName(thread.getName() + "-on-worker-" + home.index);
      }
      core.crew.start(thread);
      return thread;
    } catch (Throwable failure) {
      release(home);
      throw failure;
    }
  }

  public synchronized List<Integer> perWorker() {
    return Arrays.stream(core.workers.all()).map(worker -> worker.userThreads).toList();
  }

  private synchronized @Nullable Worker claimHome(Route route) {
    if (!core.lifecycle.wasStarted() || core.settings.runsThreadedInPlace()) {
      return null;
    }
    Worker home =
        Arrays.stream(core.workers.all())
            .filter(worker -> route.lane.isServedBy(worker.index))
            .min(Comparator.comparingInt(worker -> worker.userThreads))
            .orElseThrow();
    home.userThreads++;
    return home;
  }

  private synchronized void release(@Nullable Worker home) {
    if (home != null) {
      home.userThreads--;
    }
  }

  /** Never queued: it is a job so that its seat can show it to a stop. */
  private final class ThreadBody extends Job {
    private final Callable<?> body;
    private final @Nullable Worker home;

    ThreadBody(Object priority, Route route, Callable<?> body, @Nullable Worker home) {
      super(priority, route);
      this.body = body;
      this.home = home;
    }

    @Override
    public void run(Seat seat) {
      seat.show(this);
      try {
        core.watchdog.ensureNotIdle();
        body.call();
      } catch (Throwable failure) {
        core.failures.report(priority, failure);
      } finally {
        seat.showNothing();
        release(home);
      }
    }
  }
}
