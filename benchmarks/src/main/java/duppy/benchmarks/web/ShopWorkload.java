package duppy.benchmarks.web;

import static java.util.Objects.requireNonNull;

import duppy.benchmarks.harness.CpuClock;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Server;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.web.Load.Arrivals;
import duppy.benchmarks.web.Schedule.Reply;
import duppy.benchmarks.web.beans.SemaphoreSweep;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.HdrHistogram.Histogram;

/**
 * Prices on a schedule, beside one load of bulk requests.
 *
 * @param permits the size of the semaphore, for the shop that has one, and otherwise 0
 */
record ShopWorkload(RunningShop server, Load load, int permits, Capacity capacity, Sizes sizes)
    implements Server.Client {
  private static final int PRICES_PER_SECOND = 200;
  private static final int PRODUCTS = 2_000;
  private static final int TIMES_CAPACITY = 2;
  private static final Duration BULK_PATIENCE = Duration.ofSeconds(2);

  @Override
  public Sample measure(Duration length) throws Exception {
    Map<Route, Double> offered = load.arrivals() == Arrivals.SCHEDULED ? offered() : Map.of();
    Meters before = server.awaitDrained();
    CpuClock clients = new CpuClock(ProcessHandle.current());
    long clientNanos = clients.nanos();

    // The backlog takes a moment to form.
    Window window = Window.startingNow(Duration.ofMillis(sizes.pick(750, 0)), length);
    Map<Route, Future<Double>> rates = new EnumMap<>(Route.class);
    for (Route route : load.routes()) {
      rates.put(
          route,
          server.clients.submit(() ->
              offered.isEmpty()
                  ? looping(route, window)
                  : scheduled(route, requireNonNull(offered.get(route)), window)));
    }
    // Prices cost CPU too, so they last as long as the looping clients whose rate is taken.
    Sample sample =
        prices(
            window, () -> offered.isEmpty() && !rates.values().stream().allMatch(Future::isDone));
    double elapsedNanos = System.nanoTime() - window.startNanos();
    sample = sample.and(Metric.CLIENT_CPU, 100 * (clients.nanos() - clientNanos) / elapsedNanos);
    sample = withRates(sample, rates);
    if (!offered.isEmpty()) {
      sample = sample.and(Metric.OFFERED, offered.values().stream().reduce(0.0, Double::sum));
    }

    Meters after = server.awaitDrained();
    double seconds = (System.nanoTime() - window.startNanos()) / 1e9;
    return sample
        .and(Metric.GC_PAUSE, after.meanPauseMillisSince(before))
        .and(Metric.COMPILING, 100 * after.secondsCompilingSince(before) / seconds);
  }

  /** Routes with one bottleneck have equal parts of it. */
  private Map<Route, Double> offered() throws IOException {
    Map<Route, Double> perSecond = new EnumMap<>(Route.class);
    for (Route route : load.routes()) {
      long sharing =
          load.routes().stream().filter(each -> each.bottleneck == route.bottleneck).count();
      perSecond.put(route, TIMES_CAPACITY * capacity.of(route, server) / sharing);
    }
    return perSecond;
  }

  private double looping(Route route, Window window)
      throws InterruptedException, ExecutionException {
    int clients = sizes.pick(WebRow.LOOPING_CLIENTS, 3) / load.routes().size();
    return new LoopingClients(uriOf(route, Get.LONG_PATIENCE, window), clients)
        .servedPerSecond(server.clients, window);
  }

  /** Returns the goodput: replies in the window that came before their clients gave up. */
  private double scheduled(Route route, double perSecond, Window window)
      throws InterruptedException, ExecutionException {
    URI uri = uriOf(route, Duration.ZERO, window);
    List<Reply> replies =
        new Schedule(perSecond, _ -> uri, BULK_PATIENCE)
            .send(server.clients, window.startNanos(), window::endsAfter);
    return replies.stream()
            .filter(reply -> reply.served() && window.contains(reply.endNanos()))
            .filter(reply -> reply.latencyNanos() <= BULK_PATIENCE.toNanos())
            .count()
        / window.seconds();
  }

  /** A semaphore drops its backlog once the window has been over for {@code grace}. */
  private URI uriOf(Route route, Duration grace, Window window) {
    Duration left = grace.plusNanos(window.toNanos() - System.nanoTime());
    return server.uri(route.path() + (permits == 0 ? "" : SemaphoreSweep.query(permits, left)));
  }

  private Sample prices(Window window, BooleanSupplier goOn)
      throws InterruptedException, ExecutionException {
    List<Reply> replies =
        new Schedule(
                PRICES_PER_SECOND,
                i -> server.uri("/price/" + (1 + i % PRODUCTS)),
                Get.LONG_PATIENCE)
            .send(
                server.clients,
                window.startNanos(),
                due -> window.endsAfter(due) || goOn.getAsBoolean());
    Histogram latency = new Histogram(3);
    int refused = 0;
    for (Reply reply : replies) {
      if (window.contains(reply.dueNanos())) {
        latency.recordValue(
            reply.latencyNanos() + (reply.served() ? 0 : WebRow.REFUSAL_COST.toNanos()));
        refused += reply.served() ? 0 : 1;
      }
    }
    return Sample.ofUrgentRequests(latency).and(Metric.URGENT_REFUSED, refused);
  }

  /** The geometric mean, since a sum would reward whoever favours the cheapest route. */
  private Sample withRates(Sample prices, Map<Route, Future<Double>> rates)
      throws InterruptedException, ExecutionException {
    Sample sample = prices;
    double product = 1;
    for (var rate : rates.entrySet()) {
      double perSecond = rate.getValue().get();
      product *= perSecond;
      sample = load.isMixed() ? sample.and(rate.getKey().rate, perSecond) : sample;
    }
    return rates.isEmpty()
        ? sample
        : sample.and(Metric.BULK_REQUESTS, Math.pow(product, 1.0 / rates.size()));
  }
}
