package duppy.benchmarks.ivar;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Heap;
import duppy.benchmarks.harness.Jmh;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import duppy.benchmarks.harness.Verify;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What a bind costs, in time and in memory. */
public final class IVarRow {
  private static final String FUTURE = "completable-future";

  private interface Loop {
    int run(int rounds, Runnable atLastRound);
  }

  private IVarRow() {}

  public static Row of(Sizes sizes) {
    Target faster = Target.rate(Metric.TIME, 1.5, FUTURE);
    int rounds = sizes.pick(1_000_000, 1_000);
    return new Row(
        "ivar",
        List.of(
            Case.brief("full chain", chains("full")),
            Case.brief("pending chain", chains("pending"), faster),
            Case.brief("pending loop", chains("loop"), faster),
            Case.brief(
                "heap kept per round",
                List.of(
                    new Contender(Contender.DUPPY, _ -> retained(Loops::onIVars, rounds)),
                    new Contender(FUTURE, _ -> retained(Loops::onFutures, rounds))),
                Target.limit(Metric.BYTES, 0.1))));
  }

  private static List<Contender> chains(String shape) {
    return List.of(
        new Contender(Contender.DUPPY, new Jmh(ChainJmh.class, shape + "IVar", 1_000, Map.of())),
        new Contender(FUTURE, new Jmh(ChainJmh.class, shape + "Future", 1_000, Map.of())));
  }

  private static Sample retained(Loop loop, int rounds) {
    AtomicLong atEnd = new AtomicLong();
    long before = Heap.liveBytes();
    Verify.count("rounds", rounds, loop.run(rounds, () -> atEnd.set(Heap.liveBytes())));
    return Sample.of(Metric.BYTES, (double) (atEnd.get() - before) / rounds);
  }
}
