package duppy.api.internal.timer;

import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.SpinLock;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An indexed four-way heap, by deadline and then age.
 *
 * <p>An alarm stays in one slot for life, and the heap orders slot numbers. So sifting moves only
 * primitives: it touches no alarm and pays no collector barrier. Past {@code size}, {@code slots}
 * holds the free slot numbers.
 */
final class TimerHeap {
  static final int ID_BITS = 3;
  private static final int SMALLEST = 64;

  private final SpinLock lock = new SpinLock();
  private final int id;
  private long[] deadlines = new long[0];
  private int[] slots = new int[0];
  private int[] positions = new int[0];
  private @Nullable Alarm[] alarms = new Alarm[0];
  private int size;
  private long added;

  /** Written under the lock; read without it. */
  private volatile long firstDeadline = Nanos.NEVER;

  TimerHeap(int id) {
    this.id = id;
    resize(SMALLEST);
  }

  static int idOf(int place) {
    return place & ((1 << ID_BITS) - 1);
  }

  long firstDeadline() {
    return firstDeadline;
  }

  void add(Alarm alarm, long deadlineNanos) {
    lock.lock();
    try {
      if (size == slots.length) {
        resize(size + size / 2);
      }
      int slot = slots[size];
      alarms[slot] = alarm;
      alarm.order = added++;
      siftUp(size++, slot, deadlineNanos);
      publishFirst();
      // A full fence: the owner now checks for a cancel, whose thread sets its flag and then reads
      // this place. One of the two sees the other and removes the alarm.
      alarm.place = placeOf(slot);
    } finally {
      lock.unlock();
    }
  }

  boolean remove(Alarm alarm) {
    lock.lock();
    try {
      int place = alarm.place;
      if (place == Alarm.NOWHERE || idOf(place) != id) {
        return false;
      }
      removeAt(positions[(place >>> ID_BITS) - 1]);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Removes and rings the first alarm, if it is due by {@code limitNanos}. */
  boolean ringFirst(long limitNanos) {
    long deadline;
    Alarm alarm;
    lock.lock();
    try {
      deadline = deadlines[0];
      if (size == 0 || deadline > limitNanos) {
        return false;
      }
      alarm = removeAt(0);
    } finally {
      lock.unlock();
    }
    alarm.ring(deadline);
    return true;
  }

  /** Visits the alarms without the lock, so it may miss or misdate those that move meanwhile. */
  void forEach(ObjLongConsumer<Alarm> visitor) {
    lock.lock();
    @Nullable Alarm[] bySlot = alarms;
    int[] positionBySlot = positions;
    long[] byPosition = deadlines;
    lock.unlock();
    for (int slot = 0; slot < bySlot.length; slot++) {
      Alarm alarm = bySlot[slot];
      if (alarm != null) {
        visitor.accept(alarm, byPosition[positionBySlot[slot]]);
      }
    }
  }

  private Alarm removeAt(int position) {
    int freed = slots[position];
    Alarm alarm = alarmIn(freed);
    alarms[freed] = null;
    alarm.moveTo(Alarm.NOWHERE);
    int last = --size;
    if (position != last) {
      int slot = slots[last];
      long deadline = deadlines[last];
      if (position > 0 && precedes(deadline, slot, (position - 1) >>> 2)) {
        siftUp(position, slot, deadline);
      } else {
        siftDown(position, slot, deadline);
      }
      slots[last] = freed;
    }
    publishFirst();
    if (slots.length > SMALLEST && size < slots.length / 64) {
      resize(Math.max(SMALLEST, size * 4));
    }
    return alarm;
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
      int least = child;
      for (int other = child + 1; other < Math.min(child + 4, size); other++) {
        if (precedes(deadlines[other], slots[other], least)) {
          least = other;
        }
      }
      if (precedes(deadline, slot, least)) {
        break;
      }
      put(position, slots[least], deadlines[least]);
      position = least;
    }
    put(position, slot, deadline);
  }

  private boolean precedes(long deadline, int slot, int position) {
    long other = deadlines[position];
    return deadline != other
        ? deadline < other
        : alarmIn(slot).order < alarmIn(slots[position]).order;
  }

  private void put(int position, int slot, long deadline) {
    deadlines[position] = deadline;
    slots[position] = slot;
    positions[slot] = position;
  }

  private void publishFirst() {
    long first = size == 0 ? Nanos.NEVER : deadlines[0];
    if (first != firstDeadline) {
      firstDeadline = first;
    }
  }

  /** Allocates before it changes anything, so running out of memory leaves the heap whole. */
  private void resize(int capacity) {
    long[] newDeadlines = Arrays.copyOf(deadlines, capacity);
    int[] newSlots = Arrays.copyOf(slots, capacity);
    int[] newPositions = Arrays.copyOf(positions, capacity);
    @Nullable Alarm[] newAlarms;
    if (capacity > slots.length) {
      newAlarms = Arrays.copyOf(alarms, capacity);
    } else {
      newAlarms = new Alarm[capacity];
      for (int position = 0; position < size; position++) {
        Alarm alarm = alarmIn(slots[position]);
        newAlarms[position] = alarm;
        newSlots[position] = position;
        newPositions[position] = position;
        alarm.moveTo(placeOf(position));
      }
    }
    for (int free = size; free < capacity; free++) {
      newSlots[free] = free;
    }
    deadlines = newDeadlines;
    slots = newSlots;
    positions = newPositions;
    alarms = newAlarms;
  }

  private Alarm alarmIn(int slot) {
    return Objects.requireNonNull(alarms[slot]);
  }

  private int placeOf(int slot) {
    return (slot + 1) << ID_BITS | id;
  }
}
