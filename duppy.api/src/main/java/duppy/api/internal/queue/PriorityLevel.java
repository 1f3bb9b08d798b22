package duppy.api.internal.queue;

import duppy.api.Execution;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.support.Nanos;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A class and a rank within a partition: what a priority resolves to. It also lists the ready
 * Direct or Threaded jobs of that level, for {@link ReadyQueue}.
 */
public final class PriorityLevel {
  public static final int RANKS = Long.SIZE;
  public static final int KINDS = Execution.values().length * RANKS;

  /** A thread that ran a moment ago was also queued a moment ago, and so is among the newest. */
  private static final int MOST_SEARCHED = 64;

  @SuppressWarnings("EnumOrdinal")
  private static final int TASKS = Lane.TASKS.ordinal();

  public final Partition partition;
  public final Execution execution;
  public final int rank;

  /** Immediate jobs run in the order of their deadlines, whatever their ranks. */
  public final int urgency;

  public final @Nullable BandAccount band;

  /** When its oldest job became ready. Kept only in a band. */
  volatile long oldestReadyNanos = Nanos.NEVER;

  final SampleRate sampleRate = new SampleRate();

  /** Written under the chooser's lock. */
  int size;

  /** Until when its unstarted threads count as moving. Guarded by that lock too. */
  public long movingUntilNanos;

  /**
   * The oldest job of each {@link Lane}. Jobs are linked through their own fields. The oldest one's
   * {@code previous} is the newest, since G1 fences a store into this old array and none into a
   * young job.
   */
  private final @Nullable Job[] heads = new Job[Lane.values().length];

  private int taskCount;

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

  /** Returns the level in whose list a job stands that cannot go in a batch. */
  public PriorityLevel outsideBatch() {
    return execution == Execution.IMMEDIATE ? partition.level(Execution.DIRECT, 0) : this;
  }

  /** Returns the bitmap of its rank and the more urgent ones. */
  public long ranksAsUrgent() {
    return -1L >>> (RANKS - 1 - rank);
  }

  /** Numbers the {@link #KINDS} pairs of a class and a rank. */
  @SuppressWarnings("EnumOrdinal")
  public static int indexOf(Execution execution, int rank) {
    return execution.ordinal() * RANKS + rank;
  }

  /** Returns how many of its jobs are users' work. Without the lock it is a hint. */
  public int readyCount() {
    return Math.max(0, size - (head(Lane.GATE) == null ? 0 : 1));
  }

  /** Returns the job that goes next, which is a stretch unless {@code tasksToo}. */
  @Nullable Job first(boolean tasksToo) {
    Job task = tasksToo ? head(Lane.TASKS) : null;
    if (taskCount == size) {
      return task;
    }
    Job front = head(Lane.FRONT);
    Job woken = older(head(Lane.WOKEN), head(Lane.SIGNALLED));
    Job first = front != null ? front : older(task, woken != null ? woken : head(Lane.UNSTARTED));
    return first != null || taskCount > 0 ? first : head(Lane.GATE);
  }

  /** Returns the oldest job of a set of lanes. The lane that {@code skipped} heads is left out. */
  @SuppressWarnings("ReferenceEquality")
  @Nullable Job oldest(int lanes, @Nullable Job skipped) {
    Job oldest = null;
    for (int lane = 0; lane < heads.length; lane++) {
      if ((lanes & 1 << lane) != 0 && heads[lane] != skipped) {
        oldest = older(oldest, heads[lane]);
      }
    }
    return oldest;
  }

  /** Returns the stretch whose thread ran last, of those here and {@code latest}. */
  @Nullable ThreadJob ranLatest(@Nullable ThreadJob latest) {
    for (Job head : heads) {
      Job job = head == null ? null : head.previous;
      for (int seen = 0; job instanceof ThreadJob stretch && seen < MOST_SEARCHED; seen++) {
        if (latest == null || stretch.lastRanNanos() > latest.lastRanNanos()) {
          latest = stretch;
        }
        job = job.equals(head) ? null : job.previous;
      }
    }
    return latest;
  }

  boolean anyMatch(Predicate<Job> wanted) {
    return Stream.of(heads).anyMatch(head -> ImmediateQueue.walk(head).anyMatch(wanted));
  }

  void add(Job job, boolean first) {
    int lane = laneOf(job);
    boolean isTimed = band != null && job.lane() != Lane.GATE;
    long oldestNanos = isTimed ? Math.min(oldestReadyNanos, LatenessSampler.readyNanos(job)) : 0;
    if (size == 0) {
      partition.flip(this);
    }

    Job head = heads[lane];
    Job last = head == null ? job : head.previous;
    job.previous = last;
    job.next = first ? head : null;
    if (head != null) {
      head.previous = job;
    }
    if (head == null || first) {
      heads[lane] = job;
    } else if (last != null) {
      last.next = job;
    }
    size++;
    taskCount += lane == TASKS ? 1 : 0;
    if (isTimed) {
      oldestReadyNanos = oldestNanos;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  void remove(Job job) {
    int lane = laneOf(job);
    if (size == 1) {
      partition.flip(this);
    }

    Job head = heads[lane];
    Job before = job.previous;
    Job after = job.next;
    if (job == head) {
      heads[lane] = after;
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
    taskCount -= lane == TASKS ? 1 : 0;
    if (band != null) {
      Job oldest = oldest(Lane.ALL, null);
      oldestReadyNanos = oldest == null ? Nanos.NEVER : LatenessSampler.readyNanos(oldest);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private @Nullable Job head(Lane lane) {
    return heads[lane.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  private static int laneOf(Job job) {
    return job.lane().ordinal();
  }

  public static @Nullable Job older(@Nullable Job one, @Nullable Job other) {
    return one == null || (other != null && other.order < one.order) ? other : one;
  }
}
