package duppy.api.internal.executor;

import duppy.api.Handle;
import duppy.api.internal.runner.Droppable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One run of a user's body, from when the executor accepts it until it ends or is withdrawn. */
@SuppressWarnings("ReferenceEquality") // WITHDRAWN is a marker.
final class Command implements Runnable, Droppable {
  /*
   * claimant   meaning      may become
   * null       not started  a Thread, WITHDRAWN
   * a Thread   started      nothing; it runs for as long as the command is listed
   * WITHDRAWN  never starts nothing
   */
  private static final Object WITHDRAWN = new Object();

  private static final AtomicReferenceFieldUpdater<Command, @Nullable Object> CLAIMANT =
      AtomicReferenceFieldUpdater.newUpdater(Command.class, Object.class, "claimant");
  private static final AtomicReferenceFieldUpdater<Command, @Nullable Handle> HANDLE =
      AtomicReferenceFieldUpdater.newUpdater(Command.class, Handle.class, "handle");

  final Runnable body;

  private final CommandList commands;
  private final CommandList.Chunk chunk;
  private final int index;
  private volatile @Nullable Object claimant;
  private volatile @Nullable Handle handle;

  Command(Runnable body, CommandList commands, CommandList.Chunk chunk, int index) {
    this.body = body;
    this.commands = commands;
    this.chunk = chunk;
    this.index = index;
  }

  @Override
  public void run() {
    if (CLAIMANT.compareAndSet(this, null, Thread.currentThread())) {
      try {
        body.run();
      } finally {
        commands.remove(chunk, index);
      }
    }
  }

  @Override
  public void dropped() {
    if (!claim()) {
      return;
    }
    try {
      if (body instanceof Droppable droppable) {
        droppable.dropped();
      } else if (body instanceof Future<?> future) {
        future.cancel(false);
      }
    } finally {
      commands.remove(chunk, index);
    }
  }

  @Override
  public boolean runsCallbacks() {
    return body instanceof Droppable droppable && droppable.runsCallbacks();
  }

  @Override
  public boolean isPeriodic() {
    return body instanceof TimedFuture<?> timed && timed.isPeriodic();
  }

  /** Notes the task that is to run this at once. If a withdrawal misses it, it runs empty. */
  void queuedAs(Handle task) {
    HANDLE.lazySet(this, task);
  }

  /** Notes the timer that is to run this command, which must not outlive a withdrawal. */
  void timedBy(Handle timer) {
    // Pairs with withdraw(), which claims before it reads the handle: one sees the other.
    handle = timer;
    if (claimant == WITHDRAWN) {
      timer.cancel();
    }
  }

  /** Makes sure that the body never starts, and returns false if it is too late for that. */
  boolean withdraw() {
    boolean claimed = claim();
    if (claimed) {
      commands.remove(chunk, index);
    }
    return claimed;
  }

  /** Interrupts the body if it has started. The caller keeps the command listed meanwhile. */
  void interrupt() {
    if (claimant instanceof Thread runner) {
      runner.interrupt();
    }
  }

  private boolean claim() {
    boolean claimed = CLAIMANT.compareAndSet(this, null, WITHDRAWN);
    Handle task = handle;
    if (claimed && task != null) {
      task.cancel();
    }
    return claimed;
  }
}
