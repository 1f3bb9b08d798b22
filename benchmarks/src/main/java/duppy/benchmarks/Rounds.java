package duppy.benchmarks;

import duppy.benchmarks.harness.Case;
import duppy.benchmarks.harness.Contender;
import duppy.benchmarks.harness.Jvm;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.harness.Workload;
import duppy.benchmarks.report.Machine;
import duppy.benchmarks.report.Outcome;
import duppy.benchmarks.report.Series;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs the contenders of a case in turn, round after round.
 *
 * @param jvm how to start each contender's JVM, or null to run them all in this one
 * @param stretch by how much to lengthen each round
 */
record Rounds(Sizes sizes, int count, double stretch, @Nullable Jvm jvm) {
  /** Two, because ending the first takes paths that make the compiler start over. */
  private static final int WARM_UPS = 2;

  private static final Duration SMOKE_LENGTH = Duration.ofMillis(10);

  private record Entrant(String name, Workload workload, List<Sample> samples) {
    Sample measure(Duration length) {
      try {
        return workload.measure(length);
      } catch (Exception failure) {
        throw new IllegalStateException(name + " did not do its work.", failure);
      }
    }
  }

  Outcome run(Row row, Case work) throws IOException {
    List<List<Sample>> samples =
        work.contenders().stream().<List<Sample>>map(_ -> new ArrayList<>()).toList();
    for (int done = 0; done < count; done = samples.getFirst().size()) {
      runInNewJvms(row, work, samples, Math.min(work.roundsPerJvm(), count - done));
    }
    List<Series> series = new ArrayList<>();
    for (int i = 0; i < samples.size(); i++) {
      series.addAll(Series.allOf(work.contenders().get(i).name(), samples.get(i)));
    }
    return new Outcome(row.name(), work.name(), Machine.describe(jvm), series);
  }

  static Duration lengthOf(Case work, Sizes sizes, double stretch) {
    return sizes.smoke()
        ? SMOKE_LENGTH
        : Duration.ofNanos((long) (work.length().toNanos() * stretch));
  }

  /** Adds {@code rounds} more to the samples, which are in the order of the contenders. */
  private void runInNewJvms(Row row, Case work, List<List<Sample>> samples, int rounds)
      throws IOException {
    List<Entrant> entrants = new ArrayList<>();
    try {
      for (Contender contender : work.contenders()) {
        Workload workload =
            jvm == null ? contender.workload() : new Fork(jvm, sizes, row, work, contender);
        Entrant entrant = new Entrant(contender.name(), workload, samples.get(entrants.size()));
        entrants.add(entrant);
        for (int i = 0; i < sizes.pick(WARM_UPS, 0); i++) {
          entrant.measure(work.warmUp());
        }
      }
      Duration length = lengthOf(work, sizes, stretch);
      Collections.rotate(entrants, samples.getFirst().size());
      for (int round = 0; round < rounds; round++) {
        entrants.forEach(entrant -> entrant.samples().add(entrant.measure(length)));
        Collections.rotate(entrants, 1);
      }
    } finally {
      for (Entrant entrant : entrants) {
        entrant.workload().close();
      }
    }
  }
}
