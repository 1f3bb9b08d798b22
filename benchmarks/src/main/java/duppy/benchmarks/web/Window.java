package duppy.benchmarks.web;

import java.time.Duration;

/** The times of one round: its load begins at the start, and is measured from later on. */
record Window(long startNanos, long fromNanos, long toNanos) {
  static Window startingNow(Duration settling, Duration length) {
    long now = System.nanoTime();
    return new Window(now, now + settling.toNanos(), now + settling.plus(length).toNanos());
  }

  boolean contains(long nanos) {
    return nanos - fromNanos >= 0 && endsAfter(nanos);
  }

  boolean endsAfter(long nanos) {
    return toNanos - nanos > 0;
  }

  double seconds() {
    return (toNanos - fromNanos) / 1e9;
  }
}
