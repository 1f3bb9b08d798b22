package duppy.api.internal.queue;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ready Immediate jobs: a lock-free stack that a worker takes whole, and reversed then. Unlike a
 * linked queue it has no half-done push, so a submitter that loses its core delays nobody.
 */
public final class ImmediateQueue {
  private static final AtomicReferenceFieldUpdater<ImmediateQueue, @Nullable Job> NEWEST =
      AtomicReferenceFieldUpdater.newUpdater(ImmediateQueue.class, Job.class, "newest");
  private static final int MOST_VISITED = 1 << 24;

  private volatile @Nullable Job newest;

  /** Returns whether the queue was empty. */
  public boolean push(Job job) {
    while (true) {
      Job seen = newest;
      job.next = seen;
      if (NEWEST.compareAndSet(this, seen, job)) {
        return seen == null;
      }
    }
  }

  public boolean isEmpty() {
    return newest == null;
  }

  /** Takes every job, and returns them oldest first, linked in front of {@code rest}. */
  public @Nullable Job takeAll(@Nullable Job rest) {
    if (isEmpty()) {
      return rest;
    }
    Job job = NEWEST.getAndSet(this, null);
    while (job != null) {
      Job older = job.next;
      job.next = rest;
      rest = job;
      job = older;
    }
    return rest;
  }

  /** Joins two lists that are each sorted by {@code order}. */
  public static @Nullable Job merge(@Nullable Job left, @Nullable Job right) {
    Job first = null;
    Job last = null;
    while (left != null && right != null) {
      if (right.order < left.order) {
        Job earlier = right;
        right = left;
        left = earlier;
      }
      if (last == null) {
        first = left;
      } else {
        last.next = left;
      }
      last = left;
      left = left.next;
    }
    Job remaining = left != null ? left : right;
    if (last == null) {
      return remaining;
    }
    last.next = remaining;
    return first;
  }

  /** Visits the jobs. Exact only while nobody takes them. */
  public void forEach(Consumer<Job> visitor) {
    forEach(newest, visitor);
  }

  /** Exact only while nobody takes the jobs. */
  public boolean anyMatch(Predicate<Job> wanted) {
    return walk(newest).anyMatch(wanted);
  }

  public static void forEach(@Nullable Job first, Consumer<Job> visitor) {
    walk(first).forEach(visitor);
  }

  /** Walks a list whose links may be changing, and so might form a cycle. */
  @SuppressWarnings("NullAway") // The stream ends at null.
  static Stream<Job> walk(@Nullable Job first) {
    return Stream.iterate(first, Objects::nonNull, job -> job.next).limit(MOST_VISITED);
  }
}
