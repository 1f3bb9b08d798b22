package duppy.web.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one run, and the figures that they give. Times are nanoseconds since the run
 * began. Any thread may call.
 */
final class Recording {
  static final long STEP_NANOS = MILLISECONDS.toNanos(500);

  /**
   * One step of the chart.
   *
   * @param second when the step ended
   * @param slowestPriceMillis of the prices that were due in the step
   * @param reportsPerSecond over this step and the one before
   */
  record Point(double second, @Nullable Double slowestPriceMillis, double reportsPerSecond) {}

  /**
   * A figure is null until there is something to take it from.
   *
   * @param reportsPerSecond from the start of the flood to its last answer, so that no report is
   *     left out for having been half done
   */
  record Figures(
      List<Point> points,
      @Nullable Double quietMedianMillis,
      @Nullable Double medianMillis,
      @Nullable Double p99Millis,
      long pricesFailed,
      @Nullable Double reportsPerSecond,
      long reportsFailed) {}

  static final class Request {
    private final long dueNanos;
    private long endNanos = Long.MAX_VALUE;
    private boolean isServed;

    private Request(long dueNanos) {
      this.dueNanos = dueNanos;
    }

    private boolean isPending() {
      return endNanos == Long.MAX_VALUE;
    }

    /** One that has no answer yet counts with its age, so that a stall shows while it lasts. */
    private double millis(long nowNanos) {
      return (Math.min(endNanos, nowNanos) - dueNanos) / 1e6;
    }
  }

  private final long floodStartNanos;
  private final long floodEndNanos;
  private final List<Request> prices = new ArrayList<>();
  private final List<Request> reports = new ArrayList<>();

  Recording(long floodStartNanos, long floodEndNanos) {
    this.floodStartNanos = floodStartNanos;
    this.floodEndNanos = floodEndNanos;
  }

  synchronized Request price(long dueNanos) {
    prices.add(new Request(dueNanos));
    return prices.getLast();
  }

  synchronized Request report(long dueNanos) {
    reports.add(new Request(dueNanos));
    return reports.getLast();
  }

  synchronized void end(Request request, long nowNanos, boolean isServed) {
    request.endNanos = nowNanos;
    request.isServed = isServed;
  }

  synchronized boolean hasPendingReports() {
    return reports.stream().anyMatch(Request::isPending);
  }

  synchronized boolean hasPendingPrices() {
    return prices.stream().anyMatch(Request::isPending);
  }

  synchronized Figures figures(long nowNanos) {
    List<Point> points = new ArrayList<>();
    for (long end = STEP_NANOS; end <= nowNanos; end += STEP_NANOS) {
      points.add(
          new Point(
              end / 1e9,
              percentile(priceMillis(end - STEP_NANOS, end, nowNanos), 100),
              reportsPerSecond(end - 2 * STEP_NANOS, end)));
    }
    double[] flooded = priceMillis(floodStartNanos, floodEndNanos, nowNanos);
    long lastAnswer =
        reports.stream().mapToLong(report -> Math.min(report.endNanos, nowNanos)).max().orElse(0);
    return new Figures(
        List.copyOf(points),
        percentile(priceMillis(0, floodStartNanos, nowNanos), 50),
        percentile(flooded, 50),
        percentile(flooded, 99),
        failed(prices),
        lastAnswer > floodStartNanos ? reportsPerSecond(floodStartNanos, lastAnswer) : null,
        failed(reports));
  }

  private double[] priceMillis(long fromNanos, long toNanos, long nowNanos) {
    return prices.stream()
        .filter(price -> price.dueNanos >= fromNanos && price.dueNanos < toNanos)
        .mapToDouble(price -> price.millis(nowNanos))
        .sorted()
        .toArray();
  }

  private double reportsPerSecond(long fromNanos, long toNanos) {
    long served =
        reports.stream()
            .filter(report -> report.isServed)
            .filter(report -> report.endNanos > fromNanos && report.endNanos <= toNanos)
            .count();
    return served * 1e9 / (toNanos - fromNanos);
  }

  private static long failed(List<Request> requests) {
    return requests.stream().filter(request -> !request.isPending() && !request.isServed).count();
  }

  private static @Nullable Double percentile(double[] sorted, int percent) {
    return sorted.length == 0 ? null : sorted[Math.ceilDiv(sorted.length * percent, 100) - 1];
  }
}
