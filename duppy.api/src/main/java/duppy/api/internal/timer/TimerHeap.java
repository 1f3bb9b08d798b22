package duppy.api.internal.timer;

import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An indexed four-way heap, by deadline and then age. Its shard's lock guards it.
 *
 * <p>A timer keeps its slot, and the heap orders slot numbers. So sifting moves only primitives: it
 * touches no timer and pays no collector barrier. Past {@code size}, {@code slots} holds the free
 * slot numbers.
 */
final class TimerHeap {
  private static final Consumer<TimerHeap> SHRINK = TimerHeap::shrink;

  /** Large enough that a shrink always leaves room to unpack a bucket. */
  private static final int SMALLEST = 2 * Bucket.CAPACITY;

  private final int shard;
  private long[] deadlines = new long[0];
  private int[] slots = new int[0];
  private int[] positions = new int[0];
  private @Nullable Timer[] timers = new Timer[0];
  private int size;

  TimerHeap(int shard) {
    this.shard = shard;
    resize(SMALLEST);
  }

  boolean isEmpty() {
    return size == 0;
  }

  int capacity() {
    return slots.length;
  }

  long firstDeadline() {
    return size == 0 ? Nanos.NEVER : deadlines[0];
  }

  /** Makes sure that the next {@code count} adds take no memory, and so cannot fail. */
  void reserve(int count) {
    if (size + count > slots.length) {
      resize(size + Math.max(count, size / 2));
    }
  }

  void add(Timer timer, long deadlineNanos) {
    reserve(1);
    int slot = slots[size];
    timers[slot] = timer;
    timer.moveTo(Place.inHeap(shard, slot));
    siftUp(size++, slot, deadlineNanos);
  }

  Timer first() {
    return timerIn(slots[0]);
  }

  Timer removeFirst() {
    return remove(slots[0]);
  }

  Timer removeLast() {
    return remove(slots[size - 1]);
  }

  Timer remove(int slot) {
    int position = positions[slot];
    Timer timer = timerIn(slot);
    timers[slot] = null;
    timer.moveTo(Place.NOWHERE);
    int last = --size;
    if (position != last) {
      int moved = slots[last];
      long deadline = deadlines[last];
      if (position > 0 && precedes(deadline, moved, (position - 1) >>> 2)) {
        siftUp(position, moved, deadline);
      } else {
        siftDown(position, moved, deadline);
      }
      slots[last] = slot;
    }
    if (slots.length > SMALLEST && size < slots.length / 64) {
      FullHeap.attempt(SHRINK, this);
    }
    return timer;
  }

  private void shrink() {
    resize(Math.max(SMALLEST, size * 4));
  }

  /** Returns a visit that needs no lock, and may miss or misdate the timers that move meanwhile. */
  Consumer<ObjLongConsumer<Timer>> view() {
    @Nullable Timer[] bySlot = timers;
    int[] positionBySlot = positions;
    long[] byPosition = deadlines;
    return visitor -> {
      for (int slot = 0; slot < bySlot.length; slot++) {
        Timer timer = bySlot[slot];
        if (timer != null) {
          visitor.accept(timer, byPosition[positionBySlot[slot]]);
        }
      }
    };
  }

  /** Looks at the entry in {@code position} and at those beneath it. */
  boolean anyDueBy(int position, long limitNanos, Predicate<Timer> wanted) {
    if (position >= size || deadlines[position] > limitNanos) {
      return false;
    }
    boolean found = wanted.test(timerIn(slots[position]));
    for (int child = 1; child <= 4 && !found; child++) {
      found = anyDueBy(4 * position + child, limitNanos, wanted);
    }
    return found;
  }

  private void siftUp(int position, int slot, long deadline) {
    while (position > 0) {
      int parent = (position - 1) >>> 2;
      if (!precedes(deadline, slot, parent)) {
        break;
      }
      put(position, slots[parent], deadlines[parent]);
      position = parent;
    }
    put(position, slot, deadline);
  }

  private void siftDown(int position, int slot, long deadline) {
    for (int child = 4 * position + 1; child < size; child = 4 * position + 1) {
      int least = leastFrom(child);
      if (precedes(deadline, slot, least)) {
        break;
      }
      put(position, slots[least], deadlines[least]);
      position = least;
    }
    put(position, slot, deadline);
  }

  /** Returns the position of the first in order among the siblings that start at {@code child}. */
  private int leastFrom(int child) {
    int least = child;
    for (int other = child + 1; other < Math.min(child + 4, size); other++) {
      if (precedes(deadlines[other], slots[other], least)) {
        least = other;
      }
    }
    return least;
  }

  private boolean precedes(long deadline, int slot, int position) {
    long other = deadlines[position];
    return deadline != other
        ? deadline < other
        : timerIn(slot).order < timerIn(slots[position]).order;
  }

  private void put(int position, int slot, long deadline) {
    deadlines[position] = deadline;
    slots[position] = slot;
    positions[slot] = position;
  }

  /** Allocates before it changes anything, so running out of memory leaves the heap whole. */
  private void resize(int capacity) {
    long[] newDeadlines = Arrays.copyOf(deadlines, capacity);
    int[] newSlots = Arrays.copyOf(slots, capacity);
    int[] newPositions = Arrays.copyOf(positions, capacity);
    @Nullable Timer[] newTimers;
    if (capacity > slots.length) {
      newTimers = Arrays.copyOf(timers, capacity);
    } else {
      newTimers = new Timer[capacity];
      for (int position = 0; position < size; position++) {
        Timer timer = timerIn(slots[position]);
        newTimers[position] = timer;
        newSlots[position] = position;
        newPositions[position] = position;
        timer.moveTo(Place.inHeap(shard, position));
      }
    }
    // A heap that grows keeps its free slots, which may have any numbers below its old capacity.
    for (int free = capacity > slots.length ? slots.length : size; free < capacity; free++) {
      newSlots[free] = free;
    }
    deadlines = newDeadlines;
    slots = newSlots;
    positions = newPositions;
    timers = newTimers;
  }

  Timer timerIn(int slot) {
    return Objects.requireNonNull(timers[slot]);
  }
}
