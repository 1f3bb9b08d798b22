package duppy.api.internal.admission;

import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.support.Nanos;
import org.jspecify.annotations.Nullable;

/** A worker's place, or a slot, that is held by a job which is not running on that worker. */
public final class Place {
  /** In place of a worker, for a slot. */
  static final int SLOT = Partitions.MOST_WORKERS;

  int worker;
  public final int rank;

  /** Whether a task, a computation or a batch holds it. Its worker runs no other meanwhile. */
  final boolean isTask;

  // Guarded by the chooser's lock.
  @Nullable Place older;

  /** Whether others may start in it, since its job is blocked or it may no longer stand idle. */
  boolean isOpen;

  // Set if it is kept for a thread that waits for a lock.
  @Nullable ThreadJob waiter;
  long sinceNanos;
  long opensAtNanos = Nanos.NEVER;
  int roundsSeen;
  int guesses;

  public Place(int worker, int rank, boolean isTask) {
    this.worker = worker;
    this.rank = rank;
    this.isTask = isTask;
  }

  Place(ThreadJob waiter) {
    this(SLOT, waiter.level.rank, false);
  }

  boolean isRunning() {
    return waiter == null && !isOpen;
  }
}
