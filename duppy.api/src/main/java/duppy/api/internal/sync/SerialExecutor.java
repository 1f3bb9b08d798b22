package duppy.api.internal.sync;

import duppy.api.internal.admission.Abortable;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.queue.Job;
import duppy.api.internal.task.OneShot;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.sync.Serial;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A queue of tasks, and the one job that runs the oldest of them each time it is dispatched. */
final class SerialExecutor extends Job implements Serial, Abortable {
  private final Tasks tasks;

  /** Changed under this object's lock, which also orders each task before the next. */
  private final Queue<OneShot> waiting = new ConcurrentLinkedQueue<>();

  // IDLE -> READY      execute
  // READY -> RUNNING   the dispatch
  // RUNNING -> READY   a task ends, and another waits
  // any -> IDLE        the last task ends, or a stop
  private enum State {
    IDLE,
    READY,
    RUNNING
  }

  private volatile State state = State.IDLE;

  SerialExecutor(Tasks tasks, Object priority) {
    super(priority, tasks.levelOf(priority));
    this.tasks = tasks;
  }

  @Override
  public void execute(Runnable body) {
    OneShot task = tasks.admit(priority, level, body);
    // Workers take this monitor too, and so must not queue behind a ranked thread.
    try (var _ = VirtualThreads.pin()) {
      synchronized (this) {
        waiting.add(task);
        if (state == State.IDLE) {
          tasks.admission().register(this);
          becomeReady();
        }
      }
    }
    tasks.confirm(task);
  }

  private void becomeReady() {
    state = State.READY;
    tasks.dispatcher().enqueue(this, Dispatcher.NOW);
  }

  @Override
  public void run() {
    try {
      OneShot task = takeOldest();
      if (task != null) {
        task.run();
      }
    } catch (Throwable failure) {
      // Reported here, or the next task could overtake the report.
      tasks.failures().reportOfTask(priority, failure);
    }
    taskEnded();
  }

  private synchronized @Nullable OneShot takeOldest() {
    state = State.RUNNING;
    return waiting.poll();
  }

  private synchronized void taskEnded() {
    if (waiting.isEmpty()) {
      becomeIdle();
    } else {
      becomeReady();
    }
  }

  private void becomeIdle() {
    state = State.IDLE;
    tasks.admission().deregister(this, null);
  }

  /** The job is in a queue or running, and a stop deals with it as with any other. */
  @Override
  public void abort() {}

  /** This takes no lock, since a stop drops one job while it holds the lock of another. */
  @Override
  public void drop() {
    tasks.unwinder().add(_ -> dropAll());
  }

  private synchronized void dropAll() {
    for (OneShot task = waiting.poll(); task != null; task = waiting.poll()) {
      task.drop();
    }
    becomeIdle();
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return true;
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    waiting.stream()
        .skip(state == State.READY ? 1 : 0)
        .filter(task -> !task.isCancelled())
        .forEach(task -> visitor.accept(task, () -> Waiting.of("task", "its turn in a Serial")));
  }
}
