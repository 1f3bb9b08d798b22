package duppy.benchmarks.web;

/** One reading of the shop's meters, in the text format of Prometheus. */
record Meters(String text) {
  /** Returns 0 if there was no collection in between. */
  double meanPauseMillisSince(Meters earlier) {
    double pauses = growth("jvm_gc_pause_seconds_count", earlier);
    return pauses == 0 ? 0 : 1e3 * growth("jvm_gc_pause_seconds_sum", earlier) / pauses;
  }

  double secondsCompilingSince(Meters earlier) {
    return growth("jvm_compilation_time_ms_total", earlier) / 1e3;
  }

  private double growth(String name, Meters earlier) {
    return sum(name) - earlier.sum(name);
  }

  private double sum(String name) {
    return text.lines()
        .filter(line -> line.startsWith(name + "{"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}
