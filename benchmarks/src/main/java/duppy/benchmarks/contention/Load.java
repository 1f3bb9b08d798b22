package duppy.benchmarks.contention;

/**
 * The bulk requests of a case. Each sleeps for {@code sleepMillis}, and then computes.
 *
 * @param inFlight how many there are at any time: each that ends is replaced
 */
record Load(Shared shared, int sleepMillis, int computeMillis, int inFlight) {
  int slices() {
    return computeMillis * 1_000 / Shared.SLICE_MICROS;
  }
}
