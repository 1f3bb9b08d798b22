package duppy.api.internal.ready;

import duppy.api.Execution;
import duppy.api.internal.engine.Core;
import duppy.api.internal.monitor.SampleRate;
import org.jspecify.annotations.Nullable;

/**
 * Where a priority leads: a lane, a class and a rank. There is one object for each, which is also
 * the queue of its ready Direct or Threaded jobs, oldest first, under {@link RankedQueue}'s lock.
 */
public final class Route {
  public static final int RANKS = Long.SIZE;
  public static final int KINDS = Execution.values().length * RANKS;

  public final Lane lane;
  public final Execution execution;
  public final int rank;

  /** Immediate jobs run in the order of their deadlines, whatever their ranks. */
  public final int timerLevel;

  public final SampleRate sampleRate = new SampleRate();

  private final Core core;

  @Nullable Job head;
  @Nullable Job tail;
  int size;

  Route(Lane lane, Execution execution, int rank) {
    this.lane = lane;
    core = lane.core;
    this.execution = execution;
    this.rank = rank;
    timerLevel = execution == Execution.IMMEDIATE ? 0 : 1 + rank;
  }

  /** Numbers the {@link #KINDS} pairs of a class and a rank. */
  @SuppressWarnings("EnumOrdinal")
  public static int indexOf(Execution execution, int rank) {
    return execution.ordinal() * RANKS + rank;
  }

  public Core core() {
    return core;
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
      lane.flip(this);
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
      lane.flip(this);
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
