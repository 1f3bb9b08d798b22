package duppy.benchmarks.gate;

/** A part of a round, in nanoseconds from its start. */
record Window(long fromNanos, long toNanos) {
  static final Window NONE = new Window(0, 0);

  long nanos() {
    return toNanos - fromNanos;
  }

  boolean contains(long nanos) {
    return fromNanos <= nanos && nanos < toNanos;
  }

  /** Returns the part of {@code other} that lies in this window, from 0 to 1. */
  double partOf(Window other) {
    long overlap = Math.min(toNanos, other.toNanos) - Math.max(fromNanos, other.fromNanos);
    return overlap <= 0 ? 0 : (double) overlap / other.nanos();
  }
}
