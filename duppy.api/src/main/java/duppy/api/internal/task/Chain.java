package duppy.api.internal.task;

import duppy.api.Event;
import duppy.api.Handle;
import duppy.api.Task;
import duppy.api.internal.admission.Abortable;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A task and all its follow-ups, under one handle. */
public final class Chain implements Handle, Abortable {
  private final Tasks tasks;
  private final Waits waits;

  // Guarded by this. Whoever removes a step from the set closes its wait.
  private final Set<Step> waiting = new LinkedHashSet<>(2);
  private int running = 1;
  private boolean over;

  /** The level of its latest step; null if it is not counted. */
  private @Nullable PriorityLevel countedAt;

  private Chain(Tasks tasks, Waits waits) {
    this.waits = waits;
    this.tasks = tasks;
  }

  /** No limit refuses or counts one that is not {@code newWork}. */
  public static Handle start(Tasks tasks, Waits waits, Task<?> task, boolean newWork) {
    FullStack.requireRoom();
    Chain chain = new Chain(tasks, waits);
    // The caller counts as a running step until the first real one is waiting.
    Step first = chain.new Step(task);
    chain.countedAt = newWork ? first.level : null;
    tasks.admission().admit(chain, chain.countedAt);
    try {
      first.begin();
    } finally {
      chain.stepEnded();
    }
    return chain;
  }

  @Override
  public boolean cancel() {
    FullStack.requireRoomToEnd();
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
      tasks.dispatcher().withdraw(step);
    }
    tasks.admission().deregister(this, countedAt);
    return true;
  }

  @Override
  public void abort() {
    // After a close or a crash, the steps that are ready still run.
    if (tasks.state().isStopping()
        || waitingSteps().stream().noneMatch(step -> step.wait.hasEnded())) {
      cancel();
    }
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    for (Step step : waitingSteps()) {
      if (!step.wait.hasEnded()) {
        visitor.accept(step, () -> Waiting.of("task", step.wait));
      }
    }
  }

  @Override
  public synchronized boolean holdsUpDrain(long deadlineNanos) {
    return running > 0 || !waiting.stream().allMatch(step -> step.wait.isTimerAfter(deadlineNanos));
  }

  private synchronized List<Step> waitingSteps() {
    return List.copyOf(waiting);
  }

  private synchronized boolean enlist(Step step) {
    if (over) {
      return false;
    }
    waiting.add(step);
    if (countedAt != null) {
      Admission.move(countedAt, step.level);
      countedAt = step.level;
    }
    return true;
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
    tasks.admission().deregister(this, countedAt);
  }

  private final class Step extends Job {
    private final Event[] events;
    private final Callable<?> body;
    private final Wait wait;
    private List<Event> fired = List.of();
    private final List<Step> followUps = new ArrayList<>(0);

    Step(Task<?> task) {
      super(task.priority(), tasks.levelOf(task.priority()));
      events = task.events().toArray(Event[]::new);
      wait = waits.releasing(this, level);
      body = tasks.wrap(priority, () -> handle(task));
    }

    void begin() {
      boolean enlisted = false;
      try {
        wait.on(events, level.partition);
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
          tasks.failures().report(priority, refused);
        }
      }
      return next;
    }

    @Override
    public void run() throws Exception {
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
        if (!tasks.state().isClosed()) {
          followUp.begin();
        }
      } catch (RuntimeException refused) {
        tasks.failures().report(followUp.priority, refused);
      }
    }
  }
}
