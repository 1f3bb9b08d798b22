package duppy.benchmarks.report;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.web.Load;
import duppy.benchmarks.web.Load.Arrivals;
import duppy.benchmarks.web.ShopKind;
import duppy.benchmarks.web.WebRow;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The shop's figures by load and contender, and the rules that pick the best semaphore. */
record ShopResults(Results results) {
  static final String DUPPY = ShopKind.DUPPY.contender();
  static final String NETFLIX = ShopKind.NETFLIX.contender();
  static final List<String> SEMAPHORES =
      ShopKind.SEMAPHORE_SIZES.stream().map(ShopKind::semaphoreOf).toList();

  Optional<Outcome> outcome(Load load) {
    return results.find(WebRow.NAME, load.name());
  }

  Optional<Double> figure(Load load, String contender, Metric metric) {
    return outcome(load)
        .flatMap(outcome -> Series.find(outcome.series(), contender, metric))
        .map(Series::value);
  }

  boolean has(Load load, String contender) {
    return figure(load, contender, Metric.URGENT_P99).isPresent();
  }

  double p99(Load load, String contender) {
    return figure(load, contender, Metric.URGENT_P99).orElseThrow();
  }

  double rate(Load load, String contender) {
    return figure(load, contender, Metric.BULK_REQUESTS).orElseThrow();
  }

  double refused(Load load, String contender) {
    return figure(load, contender, Metric.URGENT_REFUSED).orElseThrow();
  }

  /** Of the sizes that were measured, the one with the lowest p99 at a full bulk rate. */
  Optional<String> bestSemaphore(Load load) {
    List<String> measured = SEMAPHORES.stream().filter(each -> has(load, each)).toList();
    return measured.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Verdict.lowestTailAtFullRate(
                measured, each -> p99(load, each), each -> rate(load, each)));
  }

  /**
   * The size with the least p99 over rate, multiplied over the loads of looping clients. On a
   * schedule a rate may be 0, which would decide alone.
   */
  Optional<String> bestSingleSemaphore() {
    List<Load> loads = Load.floods(Arrivals.LOOPING).stream().filter(this::isSwept).toList();
    return loads.isEmpty()
        ? Optional.empty()
        : SEMAPHORES.stream()
            .min(
                Comparator.comparingDouble(size ->
                    loads.stream()
                        .mapToDouble(load -> Math.log(p99(load, size) / rate(load, size)))
                        .sum()));
  }

  /** Whether every contender was measured under each of the loads. */
  boolean isComplete(List<Load> loads) {
    return loads.stream()
        .allMatch(load ->
            isSwept(load)
                && Arrays.stream(ShopKind.values())
                    .filter(kind -> kind != ShopKind.SEMAPHORE)
                    .allMatch(kind -> has(load, kind.contender())));
  }

  private boolean isSwept(Load load) {
    return SEMAPHORES.stream().allMatch(each -> has(load, each));
  }

  static String sizeOf(String semaphore) {
    return "" + ShopKind.SEMAPHORE_SIZES.get(SEMAPHORES.indexOf(semaphore));
  }
}
