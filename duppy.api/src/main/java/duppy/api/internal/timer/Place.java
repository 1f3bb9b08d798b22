package duppy.api.internal.timer;

/**
 * Where a timer is, packed into an int so that a task needs no reference to its heap. The lowest
 * bits are the shard. In a heap, the rest is 1 + the slot. In a bucket, the sign is set, and the
 * rest is the index in the bucket and then the bucket's slot.
 */
final class Place {
  static final int NOWHERE = 0;
  static final int SHARD_BITS = 3;
  static final int INDEX_BITS = 6;
  static final int MOST_BUCKET_SLOTS = 1 << (Integer.SIZE - 1 - INDEX_BITS - SHARD_BITS);

  private Place() {}

  static int inHeap(int shard, int slot) {
    return (slot + 1) << SHARD_BITS | shard;
  }

  static int inBucket(int bucketPlace, int index) {
    int position = slot(bucketPlace) << INDEX_BITS | index;
    return Integer.MIN_VALUE | position << SHARD_BITS | shard(bucketPlace);
  }

  static boolean isInBucket(int place) {
    return place < 0;
  }

  static int shard(int place) {
    return place & ((1 << SHARD_BITS) - 1);
  }

  /** Returns the heap slot of the timer, or of its bucket. */
  static int slot(int place) {
    return isInBucket(place)
        ? (place & Integer.MAX_VALUE) >>> (INDEX_BITS + SHARD_BITS)
        : (place >>> SHARD_BITS) - 1;
  }

  static int index(int place) {
    return (place >>> SHARD_BITS) & ((1 << INDEX_BITS) - 1);
  }
}
