package duppy.api.internal.band;

/** The slots of the budget or of one band. Written under the chooser's lock, and read as a hint. */
@SuppressWarnings("NonAtomicVolatileUpdate")
public final class SlotCount {
  public volatile long limit;
  public volatile int inUse;

  /** How many of them tasks and computations hold. Only a stretch takes these past the limit. */
  public int ofTasks;

  /** Set when a slot is given out within the limit, and cleared by whoever watches for that. */
  public boolean changedHands;

  public long unchangedSinceNanos;

  public SlotCount(int limit) {
    this.limit = limit;
  }

  public boolean isFull() {
    return inUse >= limit;
  }
}
