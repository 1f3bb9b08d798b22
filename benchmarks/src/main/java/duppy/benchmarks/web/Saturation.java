package duppy.benchmarks.web;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import java.time.Duration;

/** Prices at a fixed rate, beside a fixed number of clients that keep the shop full of reports. */
record Saturation(int clients) implements ShopWorkload.Round {
  @Override
  public Sample run(RunningShop shop, Duration length) throws Exception {
    // The clients all arrive at once, which is not the state to be measured.
    Duration settling = length.dividedBy(5);
    try (ReportClients reports = new ReportClients(shop.report(), clients, length.plus(settling))) {
      // Prices cost CPU too, so they last as long as the reports whose rate is taken.
      FixedRate prices = shop.askPrices(settling, length, reports::areBusy);
      Verify.count("refused prices", 0, prices.refused());
      return prices.latency().and(Metric.BULK_REQUESTS, reports.reportsPerSecond());
    }
  }
}
