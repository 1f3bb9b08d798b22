package duppy.api.internal.queue;

import duppy.api.Execution;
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

  final SampleRate sampleRate = new SampleRate();

  @Nullable Job head;
  @Nullable Job tail;
  int size;

  PriorityLevel(Partition partition, Execution execution, int rank) {
    this.partition = partition;
    this.execution = execution;
    this.rank = rank;
    urgency = execution == Execution.IMMEDIATE ? 0 : 1 + rank;
  }

  /** Numbers the {@link #KINDS} pairs of a class and a rank. */
  @SuppressWarnings("EnumOrdinal")
  public static int indexOf(Execution execution, int rank) {
    return execution.ordinal() * RANKS + rank;
  }

  void addLast(Job job) {
    link(job, tail, null);
  }

  void addFirst(Job job) {
    link(job, null, head);
  }

  @SuppressWarnings("ReferenceEquality")
  boolean contains(Job job) {
    return job.previous != null || head == job;
  }

  void remove(Job job) {
    if (size == 1) {
      partition.flip(this);
    }
    Job before = job.previous;
    Job after = job.next;
    if (before == null) {
      head = after;
    } else {
      before.next = after;
      job.previous = null;
    }
    if (after == null) {
      tail = before;
    } else {
      after.previous = before;
      job.next = null;
    }
    size--;
  }

  private void link(Job job, @Nullable Job before, @Nullable Job after) {
    // The one call comes first, so a stack overflow leaves the queue unchanged.
    if (size == 0) {
      partition.flip(this);
    }
    job.previous = before;
    job.next = after;
    if (before == null) {
      head = job;
    } else {
      before.next = job;
    }
    if (after == null) {
      tail = job;
    } else {
      after.previous = job;
    }
    size++;
  }
}
