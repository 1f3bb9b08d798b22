package duppy.api.internal.queue;

import duppy.api.Execution;
import duppy.api.internal.support.Nanos;
import org.jspecify.annotations.Nullable;

/**
 * A class and a rank within a partition: what a priority resolves to. It also lists the ready
 * Direct or Threaded jobs of that level, oldest first, under the lock of {@link ReadyQueue}.
 */
public final class PriorityLevel {
  public static final int RANKS = Long.SIZE;
  public static final int KINDS = Execution.values().length * RANKS;

  public final Partition partition;
  public final Execution execution;
  public final int rank;

  /** Immediate jobs run in the order of their deadlines, whatever their ranks. */
  public final int urgency;

  public final @Nullable BandAccount band;

  /** When its oldest job became ready. Kept only in a band. */
  volatile long oldestReadyNanos = Nanos.NEVER;

  final SampleRate sampleRate = new SampleRate();

  int size;

  // Three lists, so that a ranked thread is found without a walk past other jobs.
  private final JobList plain = new JobList();
  private final JobList newThreads = new JobList();
  private final JobList wokenThreads = new JobList();
  private int threadCount;

  PriorityLevel(Partition partition, Execution execution, int rank, @Nullable BandAccount band) {
    this.band = band;
    this.partition = partition;
    this.execution = execution;
    this.rank = rank;
    urgency = execution == Execution.IMMEDIATE ? 0 : 1 + rank;
  }

  /**
   * Returns the level of this class and partition at a more urgent rank, if {@code other} is one. A
   * Threaded job stops short of another band that has a cap, whose slots its lender may hold.
   */
  public PriorityLevel raisedTo(int other) {
    for (int each = other; each < rank; each++) {
      PriorityLevel raised = partition.level(execution, each);
      BandAccount target = raised.band;
      if (execution != Execution.THREADED
          || target == null
          || target.equals(band)
          || target.limits.slots() == Integer.MAX_VALUE) {
        return raised;
      }
    }
    return this;
  }

  /** Numbers the {@link #KINDS} pairs of a class and a rank. */
  @SuppressWarnings("EnumOrdinal")
  public static int indexOf(Execution execution, int rank) {
    return execution.ordinal() * RANKS + rank;
  }

  /** Returns the oldest ready job of those that are considered. */
  @Nullable Job oldest(Among among) {
    if (threadCount == 0) {
      return among == Among.ALL_JOBS ? plain.head : null;
    }
    Job thread =
        among == Among.WOKEN_THREADS
            ? wokenThreads.head
            : older(wokenThreads.head, newThreads.head);
    return among == Among.ALL_JOBS ? older(thread, plain.head) : thread;
  }

  boolean contains(Job job) {
    return listOf(job).contains(job);
  }

  void add(Job job, boolean first) {
    JobList list = listOf(job);
    // The deepest call comes first, so a stack overflow leaves the queue unchanged.
    if (size == 0) {
      partition.flip(this);
    }
    list.add(job, first);
    size++;
    threadCount += job instanceof ThreadJob ? 1 : 0;
    if (band != null) {
      band.noteAdded(job);
      noteOldest();
    }
  }

  void remove(Job job) {
    JobList list = listOf(job);
    if (size == 1) {
      partition.flip(this);
    }
    list.remove(job);
    size--;
    threadCount -= job instanceof ThreadJob ? 1 : 0;
    if (band != null) {
      band.noteRemoved();
      noteOldest();
    }
  }

  private void noteOldest() {
    Job oldest = oldest(Among.ALL_JOBS);
    oldestReadyNanos = oldest == null ? Nanos.NEVER : LatenessSampler.readyNanos(oldest);
  }

  private JobList listOf(Job job) {
    return job instanceof ThreadJob thread ? (thread.woken ? wokenThreads : newThreads) : plain;
  }

  private static @Nullable Job older(@Nullable Job one, @Nullable Job other) {
    return one == null || (other != null && other.order < one.order) ? other : one;
  }
}
