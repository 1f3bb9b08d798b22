package duppy.api.internal.timer;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Distant alarms of one window of time, unsorted, as one entry of the heap that comes up before
 * that window. Most distant alarms are timeouts that get cancelled, and so are never sorted at all.
 */
final class Bundle extends Alarm {
  static final int CAPACITY = 1 << Place.INDEX_BITS;

  final long windowNanos;

  /** Its index in the shard's table of the bundles that take new alarms. */
  final int key;

  private final @Nullable Alarm[] members = new Alarm[CAPACITY];
  private final long[] deadlines = new long[CAPACITY];
  private int used;
  private int live;

  Bundle(long windowNanos, int key) {
    this.windowNanos = windowNanos;
    this.key = key;
  }

  boolean isFull() {
    return used == CAPACITY;
  }

  void add(Alarm alarm, long deadlineNanos) {
    alarm.moveTo(Place.inBundle(place, used));
    deadlines[used] = deadlineNanos;
    members[used++] = alarm;
    live++;
  }

  /** Returns whether that was the last. */
  boolean remove(Alarm alarm) {
    members[Place.index(alarm.place)] = null;
    alarm.moveTo(Place.NOWHERE);
    if (--live > 0) {
      return false;
    }
    used = 0;
    return true;
  }

  void forEach(ObjLongConsumer<Alarm> visitor) {
    for (int index = 0; index < CAPACITY; index++) {
      Alarm member = members[index];
      if (member != null) {
        visitor.accept(member, deadlines[index]);
      }
    }
  }

  @Override
  void moveTo(int newPlace) {
    super.moveTo(newPlace);
    for (int index = 0; index < used && newPlace != Place.NOWHERE; index++) {
      Alarm member = members[index];
      if (member != null) {
        member.moveTo(Place.inBundle(newPlace, index));
      }
    }
  }

  /** Only its shard ever sees it. */
  @Override
  public int level() {
    throw new IllegalStateException("A bundle has no level.");
  }

  /** Its shard unpacks it instead, under the lock. */
  @Override
  public void ring(long deadlineNanos) {
    throw new IllegalStateException("A bundle does not ring.");
  }
}
