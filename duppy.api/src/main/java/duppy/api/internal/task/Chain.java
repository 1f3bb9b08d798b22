package duppy.api.internal.task;

import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Task;
import duppy.api.internal.engine.Core;
import duppy.api.internal.engine.Party;
import duppy.api.internal.ready.Job;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.wait.Wait;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;

/** A task and all its follow-ups, under one handle. */
public final class Chain implements Handle, Party {
  private final Core core;

  // Guarded by this. Whoever removes a step from the set closes its wait.
  private final Set<Step> waiting = new LinkedHashSet<>(2);
  private int running = 1;
  private boolean over;
  private boolean counted;

  private Chain(Core core) {
    this.core = core;
  }

  public static Handle start(Core core, Task<?> task) {
    Chain chain = new Chain(core);
    // The caller counts as a running step until the first real one is waiting.
    Step first = chain.new Step(task);
    chain.counted = core.admission.admit(chain);
    try {
      first.begin();
    } finally {
      chain.stepEnded();
    }
    return chain;
  }

  @Override
  public boolean cancel() {
    List<Step> abandoned;
    synchronized (this) {
      if (over) {
        return false;
      }
      over = true;
      abandoned = List.copyOf(waiting);
      waiting.clear();
    }
    for (Step step : abandoned) {
      step.wait.close();
      core.dispatcher.withdraw(step);
    }
    core.admission.leave(this, counted);
    return true;
  }

  @Override
  public void abort() {
    // After a crash, the steps that are ready still run.
    if (core.lifecycle.isStopping() || !hasReadyStep()) {
      cancel();
    }
  }

  @Override
  public void describe(Census census) {
    for (Step step : waitingSteps()) {
      if (!step.wait.hasEnded()) {
        census.waiting(step, () -> "task waits for " + step.wait);
      }
    }
  }

  private boolean hasReadyStep() {
    return waitingSteps().stream().anyMatch(step -> step.wait.hasEnded());
  }

  private synchronized List<Step> waitingSteps() {
    return List.copyOf(waiting);
  }

  private synchronized boolean enlist(Step step) {
    return !over && waiting.add(step);
  }

  private synchronized boolean claim(Step step) {
    boolean claimed = waiting.remove(step);
    if (claimed) {
      running++;
    }
    return claimed;
  }

  private void stepEnded() {
    synchronized (this) {
      if (--running > 0 || !waiting.isEmpty() || over) {
        return;
      }
      over = true;
    }
    core.admission.leave(this, counted);
  }

  private final class Step extends Job {
    private final Event[] events;
    private final Callable<?> body;
    private final Wait wait;
    private List<Event> fired = List.of();
    private final List<Step> followUps = new ArrayList<>(0);

    Step(Task<?> task) {
      super(task.priority(), core.lanes.route(task.priority()));
      events = task.events().toArray(Event[]::new);
      wait = Wait.releasing(this, route);
      body = core.settings.wrap(priority, () -> handle(task));
    }

    void begin() {
      boolean enlisted = false;
      try {
        wait.on(events, route.lane);
        enlisted = enlist(this);
      } finally {
        if (enlisted) {
          wait.arm();
        } else {
          wait.close();
        }
      }
    }

    /** Follow-ups are wrapped inside the body, so that the context it was given passes to them. */
    private List<? extends Task<?>> handle(Task<?> task) throws Exception {
      List<? extends Task<?>> next =
          Objects.requireNonNull(
              task.handler().handle(fired), "A handler returned null. Return List.of() to end.");
      for (Task<?> followUp : next) {
        try {
          followUps.add(new Step(followUp));
        } catch (RuntimeException refused) {
          core.failures.report(priority, refused);
        }
      }
      return next;
    }

    @Override
    public void run(Seat seat) throws Exception {
      if (!claim(this)) {
        return;
      }
      try {
        try {
          fired = wait.occurred();
        } finally {
          wait.close();
        }
        body.call();
        followUps.forEach(this::beginFollowUp);
      } finally {
        followUps.clear();
        stepEnded();
      }
    }

    /** One bad follow-up does not cost the others. */
    private void beginFollowUp(Step followUp) {
      try {
        if (!core.lifecycle.isClosed()) {
          followUp.begin();
        }
      } catch (RuntimeException refused) {
        core.failures.report(followUp.priority, refused);
      }
    }
  }
}
