package duppy.api.internal.ranked;

import duppy.api.internal.support.SpinLock;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A set whose members know their place in its array, which costs a fifth of a hash set's memory.
 * Readers take no lock, and may miss or repeat a member while others come and go.
 */
final class IndexedSet<M extends IndexedSet.Member> {
  /** A member of one set at most. */
  static class Member {
    private int index;
  }

  private static final int SMALLEST = 16;
  private static final Member[] NONE = {};

  private final SpinLock lock = new SpinLock();
  private @Nullable Member[] members = NONE;
  private int size;
  private boolean closed;

  /** Where the next sample begins. */
  private int cursor;

  /** A hint. */
  int size() {
    return size;
  }

  /** Does nothing once the set is closed. */
  void add(M added) {
    Member member = added;
    lock.lock();
    try {
      if (!closed) {
        if (size == members.length) {
          members = Arrays.copyOf(members, Math.max(SMALLEST, 2 * size));
        }
        member.index = size;
        members[size++] = member;
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether it was a member. */
  @SuppressWarnings("ReferenceEquality")
  boolean remove(Member member) {
    lock.lock();
    try {
      boolean isMember = member.index < size && members[member.index] == member;
      if (isMember) {
        Member last = Objects.requireNonNull(members[--size]);
        last.index = member.index;
        members[last.index] = last;
        members[size] = null;
      }
      return isMember;
    } finally {
      lock.unlock();
    }
  }

  /** Gives back the memory of a crowd that has left. */
  void trim() {
    if (members.length > SMALLEST && size < members.length / 4) {
      lock.lock();
      try {
        members = Arrays.copyOf(members, Math.max(SMALLEST, 2 * size));
      } finally {
        lock.unlock();
      }
    }
  }

  void forEach(Consumer<M> visitor) {
    lock.lock();
    @Nullable Member[] seen = members;
    int count = size;
    lock.unlock();
    visit(seen, 0, count, visitor);
  }

  /** For one thread: visits {@code most} at most, so that enough calls in a row visit them all. */
  void sample(int most, Consumer<M> visitor) {
    @Nullable Member[] seen = members;
    int count = Math.min(size, seen.length);
    int from = cursor < count && count > most ? cursor : 0;
    cursor = Math.min(from + most, count);
    visit(seen, from, cursor, visitor);
  }

  /** Empties the set for good, and visits exactly those that were in it. */
  void close(Consumer<M> visitor) {
    lock.lock();
    @Nullable Member[] last = members;
    int count = size;
    closed = true;
    members = NONE;
    size = 0;
    lock.unlock();
    visit(last, 0, count, visitor);
  }

  @SuppressWarnings("unchecked") // Only an M is ever added.
  private void visit(@Nullable Member[] array, int from, int to, Consumer<M> visitor) {
    for (int i = from; i < to; i++) {
      Member member = array[i];
      if (member != null) {
        visitor.accept((M) member);
      }
    }
  }
}
