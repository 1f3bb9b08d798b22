package duppy.integration.scheduler.monitoring;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.integration.scheduler.fixtures.CapturedLog;
import duppy.integration.scheduler.fixtures.Fixture;
import org.junit.jupiter.api.Test;

/** The warning of a late tick, on the real clock. */
class LateTickTest extends Fixture {
  @Test
  void itNamesTheHolderAndSparesTheFirstSecond() throws InterruptedException {
    try (CapturedLog log = new CapturedLog()) {
      start("domains:1");
      s.launch(
          direct(30),
          () -> {
            Thread.currentThread().setName("export");
            s.every(direct(0), ofMillis(10), _ -> {});
            while (true) {
              s.blocking(() -> s.await(Event.delay(ofMillis(200))));
              s.reschedule(direct(30));
            }
          });
      String warning = log.records.take().getMessage();
      assertThat(s.now()).isGreaterThan(ofSeconds(1));
      assertThat(warning)
          .startsWith("A tick of priority direct(0)")
          .contains("direct(30) on export", "LateTickTest");
    }
  }
}
