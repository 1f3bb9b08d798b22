package duppy.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RacesIT {
  /** The control is left to {@code ./duppy stress}: beside a busy CPU it can go uncaught. */
  @Test
  @Timeout(600)
  void noRaceShowsAForbiddenOutcome() throws Exception {
    List<Verdict> verdicts =
        Suite.run(Suite.matching(""), Depth.BRIEF, Depth.Mode.TIERED, Path.of("target", "reports"));

    assertThat(verdicts).hasSizeGreaterThan(30).allMatch(Verdict::passed);
  }
}
