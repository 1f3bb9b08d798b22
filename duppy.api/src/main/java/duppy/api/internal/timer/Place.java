package duppy.api.internal.timer;

/**
 * Where an alarm is, packed into an int so that a task needs no reference to it. From the lowest
 * bit: the shard; then either 1 + a heap slot, or an index in a bundle, that bundle's slot and the
 * sign.
 */
final class Place {
  static final int NOWHERE = 0;
  static final int SHARD_BITS = 3;
  static final int INDEX_BITS = 6;
  static final int MOST_BUNDLE_SLOTS = 1 << (Integer.SIZE - 1 - INDEX_BITS - SHARD_BITS);

  private Place() {}

  static int inHeap(int shard, int slot) {
    return (slot + 1) << SHARD_BITS | shard;
  }

  static int inBundle(int bundlePlace, int index) {
    int position = slot(bundlePlace) << INDEX_BITS | index;
    return Integer.MIN_VALUE | position << SHARD_BITS | shard(bundlePlace);
  }

  static boolean isInBundle(int place) {
    return place < 0;
  }

  static int shard(int place) {
    return place & ((1 << SHARD_BITS) - 1);
  }

  /** Returns the heap slot of the alarm, or of its bundle. */
  static int slot(int place) {
    return isInBundle(place)
        ? (place & Integer.MAX_VALUE) >>> (INDEX_BITS + SHARD_BITS)
        : (place >>> SHARD_BITS) - 1;
  }

  static int index(int place) {
    return (place >>> SHARD_BITS) & ((1 << INDEX_BITS) - 1);
  }
}
