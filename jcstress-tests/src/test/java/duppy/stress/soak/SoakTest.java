package duppy.stress.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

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
  void whatTheJdkOpensAtFirstUseIsNoLeakHoweverLittleTheWarmUpDid(@TempDir Path folder)
      throws Exception {
    Path log = folder.resolve("log");
    Process soak =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                ColdSoak.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(soak.waitFor(Duration.ofSeconds(50))).isTrue();
      assertThat(soak.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      soak.destroyForcibly();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aLeakedDescriptorIsNamedAndAFileThatTheJvmReadsIsNoLeak(@TempDir Path folder)
      throws IOException {
    Path file = Files.createFile(folder.resolve("forgotten"));
    Baseline baseline = new Baseline();
    try (InputStream _ = Files.newInputStream(Path.of("/proc/self/stat"));
        InputStream _ = Files.newInputStream(file)) {
      assertThatThrownBy(() -> baseline.requireAll(Long.MAX_VALUE))
          .hasMessageContaining("forgotten")
          .hasMessageNotContaining("/proc/");
    }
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
    // The JDK keeps a socket of its own from the first one on.
    SocketChannel.open().close();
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
