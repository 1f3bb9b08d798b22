package duppy.api.internal.sync;

import duppy.api.internal.admission.Abortable;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.computation.Fork;
import duppy.api.internal.queue.Job;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Unfinished forks of one scope, oldest first. The list is registered with {@link Admission} in
 * their place, which spares each fork two hash sets. Once it has become empty it is not used again.
 *
 * <p>The caller guards changes. A walk takes no lock. It visits no fork twice, and misses none that
 * is in the list from its start to its end.
 */
final class ForkList implements Abortable {
  /** A fork's place in the list. */
  static class Link {
    final Fork<?> fork;
    private long number;
    private @Nullable Link previous;

    /** The link itself once it is removed, so that it keeps no later one from being collected. */
    private volatile @Nullable Link next;

    Link(Fork<?> fork) {
      this.fork = fork;
    }
  }

  private volatile @Nullable Link first;
  private @Nullable Link last;
  private long added;
  private volatile boolean registered;

  void add(Link link) {
    link.number = ++added;
    link.previous = last;
    setSuccessor(last, link);
    last = link;
  }

  void remove(Link link) {
    Link after = link.next;
    setSuccessor(link.previous, after);
    if (after != null) {
      after.previous = link.previous;
    } else {
      last = link.previous;
    }
    link.previous = null;
    link.next = link;
  }

  private void setSuccessor(@Nullable Link before, @Nullable Link successor) {
    if (before != null) {
      before.next = successor;
    } else {
      first = successor;
    }
  }

  boolean isEmpty() {
    return first == null;
  }

  /** Takes one step of a walk, which begins at null, and needs no memory. */
  @Nullable Link after(@Nullable Link visited) {
    long least = visited == null ? 0 : visited.number + 1;
    for (Link link = visited == null ? first : visited, next; link != null; link = next) {
      next = link.next;
      if (link.equals(next)) {
        next = first;
      } else if (link.number >= least) {
        return link;
      }
    }
    return null;
  }

  void forEach(Consumer<Fork<?>> visitor) {
    for (Link link = after(null); link != null; link = after(link)) {
      visitor.accept(link.fork);
    }
  }

  /** Called for each fork before it starts. That fork keeps the list from being deregistered. */
  void ensureRegistered(Admission admission) {
    if (!registered) {
      admission.register(this);
      registered = true;
    }
  }

  @Override
  public void abort() {
    forEach(Fork::abort);
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return true;
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    forEach(fork -> fork.forEachWaiting(visitor));
  }
}
