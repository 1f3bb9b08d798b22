package duppy.api.internal.queue;

import duppy.api.Execution;
import duppy.api.internal.support.Nanos;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

  boolean anyMatch(Predicate<Job> wanted) {
    return Stream.of(plain, newThreads, wokenThreads)
        .anyMatch(list -> ImmediateQueue.walk(list.head).anyMatch(wanted));
  }

  /** The caller knows that the job is at this level, if it is in the queue at all. */
  boolean contains(Job job) {
    return job.previous != null;
  }

  void add(Job job, boolean first) {
    JobList list = listOf(job);
    long oldestNanos = oldestReadyNanos;
    if (band != null) {
      long readyNanos = LatenessSampler.readyNanos(job);
      band.noteReady(readyNanos);
      oldestNanos = size == 0 || first ? Math.min(oldestNanos, readyNanos) : oldestNanos;
    }
    if (size == 0) {
      partition.flip(this);
    }
    // No call follows, so a stack overflow leaves the queue unchanged.
    Job head = list.head;
    Job last = head == null ? job : head.previous;
    job.previous = last;
    job.next = first ? head : null;
    if (head != null) {
      head.previous = job;
    }
    if (head == null || first) {
      list.head = job;
    } else if (last != null) {
      last.next = job;
    }
    size++;
    threadCount += job instanceof ThreadJob ? 1 : 0;
    if (band != null) {
      band.readyJobs++;
      oldestReadyNanos = oldestNanos;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  void remove(Job job) {
    JobList list = listOf(job);
    if (size == 1) {
      partition.flip(this);
    }
    // No call follows until the queue is whole again.
    Job head = list.head;
    Job before = job.previous;
    Job after = job.next;
    if (job == head) {
      list.head = after;
    } else if (before != null) {
      before.next = after;
    }
    Job follower = after != null ? after : head;
    if (follower != null && follower != job) {
      follower.previous = before;
    }
    job.previous = null;
    job.next = null;
    size--;
    threadCount -= job instanceof ThreadJob ? 1 : 0;
    if (band != null) {
      band.readyJobs--;
      Job oldest = oldest(Among.ALL_JOBS);
      oldestReadyNanos = oldest == null ? Nanos.NEVER : LatenessSampler.readyNanos(oldest);
    }
  }

  private JobList listOf(Job job) {
    return job instanceof ThreadJob thread ? (thread.woken ? wokenThreads : newThreads) : plain;
  }

  private static @Nullable Job older(@Nullable Job one, @Nullable Job other) {
    return one == null || (other != null && other.order < one.order) ? other : one;
  }

  /**
   * Jobs that are linked through their own fields, oldest first. The oldest one's {@code previous}
   * is the newest, since G1 fences a store into this old object and none into a young job.
   */
  private static final class JobList {
    @Nullable Job head;
  }
}
