package duppy.benchmarks.harness;

/** What a round can measure. */
public enum Metric {
  TIME("time", "ns/op"),
  P50("p50 lateness", "µs"),
  P99("p99 lateness", "µs"),
  WORST("worst lateness", "µs"),
  P99_IN_REQUESTS("p99 lateness", "requests' CPU"),
  TICKS("ticks", "in all"),
  BULK("bulk", "tasks/s"),
  BULK_WORK("bulk work", "% of a core"),
  REQUESTS("rate", "requests/s"),
  REQUEST_CPU("CPU", "µs/request"),
  REQUEST_BYTES("allocated", "B/request"),
  REQUEST_P99("p99 request", "ms"),
  REQUEST_WORST("worst request", "ms"),
  LEAST_SERVED("least served", "% of the mean"),
  BYTES("heap", "B each"),
  CPU("CPU", "% of a core"),
  DELAY("p50 delay", "ms"),
  DELAY_P99("p99 delay", "ms"),
  URGENT_P50("urgent p50", "ms"),
  URGENT_P99("urgent p99", "ms"),
  BULK_REQUESTS("bulk", "requests/s"),
  BULK_STEPS("bulk work", "steps/µs"),
  URGENT_REFUSED("urgent refused", "requests"),
  CATALOGUES("catalogues", "requests/s"),
  FORECASTS("forecasts", "requests/s"),
  STOCKTAKES("stocktakes", "requests/s"),
  OFFERED("offered", "requests/s"),
  GC_PAUSE("mean GC pause", "ms"),
  COMPILING("compiling", "% of the time"),
  CLIENT_CPU("clients' CPU", "% of a core"),
  LIVE_HEAP("live heap", "MB"),
  BACKLOG_GROWTH("backlog, late to early", "×"),
  GOODPUT("goodput", "× capacity"),
  GOODPUT_AT_1("goodput at 1×", "× capacity"),
  GOODPUT_AT_2("goodput at 2×", "× capacity"),
  GOODPUT_AT_10("goodput at 10×", "× capacity"),
  GOODPUT_WHILE_SLOW("goodput while slow", "× capacity"),
  QUIET_P99("quiet flows' p99", "ms"),
  QUIET_REFUSED("quiet flows refused", "requests"),
  HEAP_LATE_TO_EARLY("live heap, late to early", "×"),
  LASTING_HEAP("lasting heap", "kB"),
  SHARE("share", "% of the workers' time");

  public final String label;
  public final String unit;

  Metric(String label, String unit) {
    this.label = label;
    this.unit = unit;
  }

  public boolean higherIsBetter() {
    return this == BULK
        || this == BULK_WORK
        || this == BULK_STEPS
        || this == GOODPUT
        || this == GOODPUT_AT_1
        || this == GOODPUT_AT_2
        || this == GOODPUT_AT_10
        || this == GOODPUT_WHILE_SLOW
        || this == LEAST_SERVED
        || this == REQUESTS
        || this == BULK_REQUESTS;
  }
}
