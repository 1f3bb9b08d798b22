package duppy.benchmarks.web;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** Prices at a fixed rate, beside reports offered at five times what the shop has just served. */
final class Flood implements ShopWorkload.Round {
  private static final int TIMES_CAPACITY = 5;

  private final Saturation saturation;
  private double firstHeapMegabytes;

  Flood(Saturation saturation) {
    this.saturation = saturation;
  }

  @Override
  public Sample run(RunningShop shop, Duration length) throws Exception {
    double capacity = saturation.run(shop, length.dividedBy(4)).get(Metric.BULK_REQUESTS);
    long startNanos = System.nanoTime();
    AtomicBoolean flooding = new AtomicBoolean(true);
    FixedRate prices;
    double heapMegabytes;
    Future<FixedRate> flood;
    try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor();
        ExecutorService pacer = Executors.newSingleThreadExecutor()) {
      flood =
          pacer.submit(() ->
              FixedRate.send(
                  clients,
                  TIMES_CAPACITY * capacity,
                  _ -> shop.report(),
                  _ -> flooding.get(),
                  _ -> false));
      try {
        prices = shop.askPrices(Duration.ZERO, length, () -> false);
        heapMegabytes = shop.liveHeapMegabytes();
      } finally {
        flooding.set(false);
      }
    }
    if (firstHeapMegabytes == 0) {
      firstHeapMegabytes = heapMegabytes;
    }
    FixedRate reports = flood.get();
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    return prices
        .latency()
        .and(Metric.URGENT_REFUSED, prices.refused())
        .and(Metric.OFFERED, reports.sentPerSecond() / capacity)
        .and(Metric.BULK_REQUESTS, (reports.sent() - reports.refused()) / seconds)
        .and(Metric.LIVE_HEAP, heapMegabytes)
        .and(Metric.HEAP_GROWTH, heapMegabytes / firstHeapMegabytes);
  }
}
