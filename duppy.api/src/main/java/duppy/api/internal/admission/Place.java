package duppy.api.internal.admission;

import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.ThreadJob;
import org.jspecify.annotations.Nullable;

/** A worker's place, or a slot, that is held by a job which is not running on that worker. */
public final class Place {
  /** What holds a place. */
  public enum Holder {
    /** A stretch that goes on after its worker was handed on. */
    STRETCH,
    /** A task, a computation or a batch that does. The worker runs no other of those meanwhile. */
    TASK,
    /** A thread that waits for a lock. */
    WAITER
  }

  /** In place of a worker, for a slot. */
  static final int SLOT = Partitions.MOST_WORKERS;

  final int worker;
  final int rank;
  final Holder holder;
  final @Nullable ThreadJob waiter;
  final long sinceNanos;

  // Guarded by the chooser's lock.
  @Nullable Place older;
  boolean isBlocked;
  int roundsSeen;

  public Place(int worker, int rank, Holder holder) {
    this(worker, rank, holder, null, 0);
  }

  Place(int worker, int rank, Holder holder, @Nullable ThreadJob waiter, long sinceNanos) {
    this.worker = worker;
    this.rank = rank;
    this.holder = holder;
    this.waiter = waiter;
    this.sinceNanos = sinceNanos;
  }
}
