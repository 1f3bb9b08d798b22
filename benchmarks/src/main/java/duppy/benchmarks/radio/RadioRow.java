package duppy.benchmarks.radio;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Target;
import java.util.List;

/** The example radio against Icecast. CPU can be saved by delay, so the delay has a target too. */
public final class RadioRow {
  private RadioRow() {}

  public static Row of(Sizes sizes) {
    int listeners = sizes.pick(5_000, 20);
    return new Row(
        "radio",
        List.of("icecast2"),
        List.of(
            Case.of(
                "5000 listeners",
                1_500,
                2_500,
                Contender.each(
                    List.of(RelayKind.values()), kind -> new RelayWorkload(kind, listeners)),
                Target.ratio(Metric.CPU, 1, "icecast"),
                Target.ratio(Metric.DELAY, 1.1, "icecast"))));
  }
}
