package duppy.api.internal.queue;

import org.jspecify.annotations.Nullable;

/** Jobs that are linked through their own fields, oldest first. */
final class JobList {
  @Nullable Job head;
  private @Nullable Job tail;

  @SuppressWarnings("ReferenceEquality")
  boolean contains(Job job) {
    return job.previous != null || head == job;
  }

  void add(Job job, boolean first) {
    Job before = first ? null : tail;
    Job after = first ? head : null;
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
  }

  void remove(Job job) {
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
  }
}
