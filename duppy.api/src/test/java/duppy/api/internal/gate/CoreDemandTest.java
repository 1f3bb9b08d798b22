package duppy.api.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.fair.NodeList;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** An endless line of work on two simulated cores, which the gate looks at twice a millisecond. */
class CoreDemandTest {
  private static final int CORES = 2;
  private static final double STEP_MILLIS = 0.5;

  private final CoreDemand demand = new CoreDemand();
  private final List<Work> inside = new ArrayList<>();
  private final Random random = new Random(1);
  private long nowNanos;
  private int mostComputing;
  private double meanComputing;
  private double coresUsed;

  private static final class Work implements CoreDemand.User {
    final NodeList.Node<CoreDemand.User> node = new NodeList.Node<>(this);
    boolean hasBegun;
    double waitMillis;
    double computeMillis;

    @Override
    public boolean wantsCore() {
      return !hasBegun || waitMillis <= 0;
    }
  }

  @Test
  void shortQueriesBeforeALongComputationLetNoCrowdIn() {
    run(2, 200);

    assertThat(mostComputing).isLessThanOrEqualTo(CORES + 1);
    assertThat(coresUsed).isGreaterThan(0.95 * CORES);
  }

  @Test
  void workThatWaitsLongAndThenComputesGetsMostOfTheCoresWithNoCrowd() {
    run(50, 10);

    assertThat(meanComputing).isLessThan(2 * CORES);
    assertThat(coresUsed).isGreaterThan(0.6 * CORES);
  }

  @Test
  void workThatOnlyWaitsGoesInByTheHundredAfterWorkThatComputed() {
    run(2, 200);
    run(500, 0.5);

    assertThat(inside).hasSizeGreaterThan(200);
  }

  private void run(double waitMillis, double computeMillis) {
    int steps = 20_000;
    for (int step = 0; step < steps; step++) {
      nowNanos += (long) (STEP_MILLIS * 1e6);
      while (demand.isBelow(CORES, nowNanos)) {
        Work work = new Work();
        work.waitMillis = waitMillis * random.nextDouble(0.5, 1.5);
        work.computeMillis = computeMillis * random.nextDouble(0.5, 1.5);
        inside.add(work);
        demand.add(work.node);
      }
      int computing = (int) inside.stream().filter(work -> work.waitMillis <= 0).count();
      mostComputing = Math.max(mostComputing, computing);
      meanComputing += (double) computing / steps;
      coresUsed += (double) Math.min(computing, CORES) / steps;
      List.copyOf(inside).forEach(work -> advance(work, computing));
    }
  }

  private void advance(Work work, int computing) {
    work.hasBegun = true;
    if (work.waitMillis > 0) {
      work.waitMillis -= STEP_MILLIS;
      return;
    }
    work.computeMillis -= STEP_MILLIS * Math.min(1, (double) CORES / computing);
    if (work.computeMillis <= 0) {
      work.node.remove();
      inside.remove(work);
    }
  }
}
