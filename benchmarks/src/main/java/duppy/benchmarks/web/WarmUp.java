package duppy.benchmarks.web;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * Runs every route until the optimising compiler has done most of its work. Prices come without a
 * pause, since it takes thousands of calls to get a method compiled. More clients would only take
 * the cores from the compiler.
 */
final class WarmUp {
  private static final Duration STEP = Duration.ofSeconds(2);
  private static final int LEAST_STEPS = 21;
  private static final int MOST_STEPS = 26;

  /** The share of a step's time for which the compiler may still be at work. */
  private static final double QUIET = 0.06;

  private WarmUp() {}

  static void run(RunningShop shop) throws Exception {
    Meters before = shop.awaitDrained();
    for (int step = 1; step <= MOST_STEPS; step++) {
      // Only an overload reaches the code in which requests wait.
      step(shop, step % 4 == 2 ? 4 : 1, STEP);
      if (step % 8 == 3) {
        hangUp(shop);
      }
      Meters after = shop.awaitDrained();
      if (step >= LEAST_STEPS && after.secondsCompilingSince(before) < QUIET * STEP.toSeconds()) {
        return;
      }
      before = after;
    }
  }

  /** Reaches the code for new connections, and for clients that give up. */
  private static void hangUp(RunningShop shop) throws Exception {
    Window window = Window.startingNow(Duration.ZERO, Duration.ofMillis(500));
    List<Route> routes = List.of(Route.CATALOGUE, Route.STOCKTAKE, Route.STOCKTAKE);
    var _ =
        new Schedule(
                200, i -> shop.uri(routes.get(i % routes.size()).path()), Duration.ofMillis(200))
            .send(shop.clients, window.startNanos(), window::endsAfter);
  }

  static void step(RunningShop shop, int clients, Duration length) throws Exception {
    Window window = Window.startingNow(Duration.ZERO, length);
    List<LoopingClients> groups =
        List.of(
            new LoopingClients(shop.uri("/price/1"), 1),
            new LoopingClients(shop.uri(Route.CATALOGUE.path()), clients),
            new LoopingClients(shop.uri(Route.FORECAST.path()), clients / 2),
            new LoopingClients(shop.uri(Route.STOCKTAKE.path()), 4 * clients));
    List<Callable<Double>> tasks =
        groups.stream()
            .<Callable<Double>>map(group -> () -> group.servedPerSecond(shop.clients, window))
            .toList();
    for (Future<Double> each : shop.clients.invokeAll(tasks)) {
      var _ = each.get();
    }
  }
}
