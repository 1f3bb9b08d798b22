package duppy.api.internal.executor;

import duppy.api.Handle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One run of a command, from the moment the executor accepts it until it ends or is withdrawn. */
@SuppressWarnings("ReferenceEquality") // WITHDRAWN is a marker.
final class Job implements Runnable, Droppable {
  /*
   * claimant   meaning      may become
   * null       not started  a Thread, WITHDRAWN
   * a Thread   started      nothing; it runs for as long as the job is on the roster
   * WITHDRAWN  never starts nothing
   */
  private static final Object WITHDRAWN = new Object();

  private static final VarHandle CLAIMANT;
  private static final VarHandle HANDLE;

  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      CLAIMANT = lookup.findVarHandle(Job.class, "claimant", Object.class);
      HANDLE = lookup.findVarHandle(Job.class, "handle", Handle.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  final Runnable command;

  private final Roster roster;
  private final Roster.Page page;
  private final int line;
  private volatile @Nullable Object claimant;
  private volatile @Nullable Handle handle;

  Job(Runnable command, Roster roster, Roster.Page page, int line) {
    this.command = command;
    this.roster = roster;
    this.page = page;
    this.line = line;
  }

  @Override
  public void run() {
    if (CLAIMANT.compareAndSet(this, null, Thread.currentThread())) {
      try {
        command.run();
      } finally {
        roster.remove(page, line);
      }
    }
  }

  @Override
  public void dropped() {
    if (!claim()) {
      return;
    }
    Handle task = handle;
    if (task != null) {
      task.cancel();
    }
    try {
      if (command instanceof Droppable droppable) {
        droppable.dropped();
      } else if (command instanceof Future<?> future) {
        future.cancel(false);
      }
    } finally {
      roster.remove(page, line);
    }
  }

  @Override
  public boolean runsCallbacks() {
    return command instanceof Droppable droppable && droppable.runsCallbacks();
  }

  /** Notes the task that is to run this job at once. If a withdrawal misses it, it runs empty. */
  void queuedAs(Handle task) {
    HANDLE.setRelease(this, task);
  }

  /** Notes the timer that is to run this job, which must not outlive a withdrawal. */
  void timedBy(Handle timer) {
    // Pairs with withdraw(), which claims before it reads the handle: one sees the other.
    handle = timer;
    if (claimant == WITHDRAWN) {
      timer.cancel();
    }
  }

  /** Makes sure that the command never starts, and returns false if it is too late for that. */
  boolean withdraw() {
    if (!claim()) {
      return false;
    }
    Handle task = handle;
    if (task != null) {
      task.cancel();
    }
    roster.remove(page, line);
    return true;
  }

  /** Interrupts the command if it has started. The caller keeps the job on the roster meanwhile. */
  void interrupt() {
    if (claimant instanceof Thread runner) {
      runner.interrupt();
    }
  }

  private boolean claim() {
    return CLAIMANT.compareAndSet(this, null, WITHDRAWN);
  }
}
