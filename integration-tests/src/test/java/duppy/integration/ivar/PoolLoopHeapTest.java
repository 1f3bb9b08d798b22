package duppy.integration.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolLoopHeapTest {
  @ParameterizedTest
  @CsvSource({"bind, 10000000", "await, 1000000"})
  void aLoopOnThePoolFitsIn32MiB(String loop, String rounds, @TempDir Path folder)
      throws Exception {
    Path output = folder.resolve("output");
    Process jvm =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-Xmx32m",
                "-XX:+ExitOnOutOfMemoryError",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--class-path=" + System.getProperty("java.class.path"),
                Loops.class.getName(),
                loop,
                rounds)
            .redirectOutput(output.toFile())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(jvm.waitFor(Duration.ofSeconds(55))).isTrue();
      assertThat(output).content().endsWith("rounds: " + rounds);
    } finally {
      jvm.destroyForcibly();
    }
  }

  static final class Loops {
    private static final IVar<Void> NEVER = IVar.on(Runnable::run);

    /** A field, so that the loop's first cell is held to the end. */
    private static IVar<Integer> first;

    private Loops() {}

    public static void main(String[] arguments) {
      int rounds = Integer.parseInt(arguments[1]);
      try (Scheduler<Priority> scheduler = Scheduler.standard().pool("domains:2").build()) {
        scheduler.start();
        first =
            arguments[0].equals("bind")
                ? bindLoop(scheduler.executor(Priority.immediate()), 0, rounds)
                : scheduler.spawn(Priority.immediate(), () -> raceLoop(scheduler, rounds)).result();
        System.out.print("rounds: " + first.join());
      }
    }

    private static IVar<Integer> bindLoop(Executor pool, int round, int rounds) {
      if (round == rounds) {
        return IVar.of(round);
      }
      IVar<Void> tick = IVar.on(pool);
      IVar<Integer> rest = tick.bind(_ -> bindLoop(pool, round + 1, rounds));
      pool.execute(() -> tick.fill(null));
      return rest;
    }

    /** Races a cell that a task fills against one that nobody does. */
    private static int raceLoop(Scheduler<Priority> scheduler, int rounds) {
      int won = 0;
      for (int round = 0; round < rounds; round++) {
        IVar<Void> tick = IVar.on(Runnable::run);
        scheduler.submit(Priority.immediate(), () -> tick.fill(null));
        won += scheduler.await(Event.filled(NEVER), Event.filled(tick)).size();
      }
      return won;
    }
  }
}
