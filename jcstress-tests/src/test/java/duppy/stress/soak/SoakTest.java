package duppy.stress.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SoakTest {
  private final List<String> report = new ArrayList<>();

  @Test
  void randomWorkIsAccountedForOnEveryPoolAndEngine() throws IOException {
    new Soak(report::add).random(Duration.ofSeconds(3));

    assertThat(report)
        .hasSize(8)
        .allMatch(line -> line.contains(" ran") && line.contains("100 stopped"));
  }

  @Test
  void timersThatSwellAndShrinkAreAccountedFor() throws IOException {
    new Soak(report::add).timers(Setup.ALL.getFirst(), Duration.ofSeconds(2));

    assertThat(report).singleElement().asString().contains(" ran", " cancelled");
  }

  @Test
  void theLargePhasesBalanceAtASmallSize() throws IOException {
    Soak soak = new Soak(report::add);
    soak.sockets(Setup.ALL.getFirst(), 200);
    soak.parked(Setup.ALL.getLast(), 1000);

    assertThat(report.getFirst()).contains("25 timed out");
    assertThat(report.subList(1, 3))
        .allMatch(line -> line.contains("900 ran, 90 cancelled, 10 stopped"));
  }

  @Test
  void aSoakWhoseLargePhasesEndEarlyStillLastsAsLongAsAsked() throws IOException {
    Duration asked = Duration.ofSeconds(8);
    long began = System.nanoTime();
    new Soak(report::add).allPhases(asked, 8, 100);

    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(asked);
  }

  @Test
  void workThatEndsTwiceOrNeverIsNoticed() {
    Ledger ledger = new Ledger();
    ledger.open();
    assertThatThrownBy(ledger::requireBalanced).rootCause().hasMessageContaining("never ended");

    Ledger other = new Ledger();
    Ledger.Entry entry = other.open();
    entry.settle(Ledger.Fate.RAN);
    entry.settle(Ledger.Fate.CANCELLED);
    assertThatThrownBy(other::requireBalanced).rootCause().hasMessageContaining("ended twice");
  }

  @Test
  void aLeakedDescriptorThreadOrHeapIsNoticed() throws IOException {
    Baseline baseline = new Baseline();
    try (SocketChannel leaked = SocketChannel.open()) {
      assertThatThrownBy(() -> baseline.requireAll(Long.MAX_VALUE))
          .hasMessageContaining("Descriptors");
    }
    try (Scheduler<Priority> leaked = Setup.ALL.getFirst().start(new Ledger())) {
      assertThatThrownBy(() -> baseline.requireAll(Long.MAX_VALUE)).hasMessageContaining("Threads");
    }
    report.add("x".repeat(16 << 20));
    assertThatThrownBy(() -> baseline.requireHeap(8 << 20)).hasMessageContaining("heap has grown");
  }
}
