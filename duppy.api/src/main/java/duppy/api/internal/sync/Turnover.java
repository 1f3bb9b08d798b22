package duppy.api.internal.sync;

/** When permits last changed hands, and how long work with a ticket holds one. Both are hints. */
final class Turnover {
  volatile long changedNanos = -1;
  volatile long holdNanos;

  @SuppressWarnings("NonAtomicVolatileUpdate")
  void noteHold(long nanos, long nowNanos) {
    changedNanos = nowNanos;
    holdNanos += (nanos - holdNanos) / (holdNanos == 0 ? 1 : 4);
  }
}
