package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.internal.ivar.Cell;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each loop runs in a JVM of its own, whose heap a leak of a few bytes a round would fill. */
class ConstantHeapTest {
  @ParameterizedTest
  @CsvSource({"tick, 100000000", "full, 5000000", "race, 2000000", "subscribe, 2000000"})
  void aLoopWhoseFirstCellIsHeldFitsIn32MiB(String loop, String rounds, @TempDir Path folder)
      throws Exception {
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Loops.class.getName(),
                loop,
                rounds)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(55, TimeUnit.SECONDS)).isTrue();
      assertThat(output).content().endsWith("rounds: " + rounds);
    } finally {
      process.destroyForcibly();
    }
  }

  static final class Loops {
    private static final Cell<Void> NEVER = Cell.readOnly(Runnable::run);

    private final int wanted;
    private int rounds;

    private Loops(int wanted) {
      this.wanted = wanted;
    }

    public static void main(String[] arguments) {
      Loops loops = new Loops(Integer.parseInt(arguments[1]));
      // Schedule.run holds the first cell until the loop is over.
      int rounds = Schedule.run(schedule -> loops.loop(step(arguments[0], schedule)));
      System.out.print("rounds: " + rounds);
    }

    private static Supplier<IVar<Void>> step(String name, Schedule schedule) {
      return switch (name) {
        case "tick" -> schedule::tick;
        case "full" -> () -> IVar.of(null);
        case "race" -> () -> IVar.firstOf(List.of(NEVER, schedule.tick()));
        case "subscribe" ->
            () -> {
              NEVER.subscribe(() -> {}).cancel();
              return schedule.tick();
            };
        default -> throw new IllegalArgumentException(name);
      };
    }

    private IVar<Integer> loop(Supplier<IVar<Void>> step) {
      if (rounds == wanted) {
        return IVar.of(rounds);
      }
      rounds++;
      return step.get().bind(_ -> loop(step));
    }
  }
}
