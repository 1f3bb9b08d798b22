package duppy.benchmarks.web;

import duppy.benchmarks.harness.Metric;
import java.util.Locale;

/** One of the shop's bulk routes. */
public enum Route {
  CATALOGUE("A large page", Bottleneck.CORES, Metric.CATALOGUES),
  FORECAST("A long computation", Bottleneck.CORES, Metric.FORECASTS),
  STOCKTAKE("A slow transaction", Bottleneck.CONNECTIONS, Metric.STOCKTAKES);

  /** What a route runs out of. */
  enum Bottleneck {
    CORES(Runtime.getRuntime().availableProcessors()),
    CONNECTIONS(10);

    final int size;

    Bottleneck(int size) {
      this.size = size;
    }
  }

  public final String label;

  /** Its own rate, beside the other routes. */
  public final Metric rate;

  final Bottleneck bottleneck;

  Route(String label, Bottleneck bottleneck, Metric rate) {
    this.label = label;
    this.bottleneck = bottleneck;
    this.rate = rate;
  }

  String path() {
    return "/report/" + this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
