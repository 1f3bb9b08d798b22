package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Two programs are equal if they have the same effects in the same order, and the same outcome. */
class MonadLawsTest {
  private static final String SEED = "20110701";

  enum Ending {
    RETURN,
    FILL,
    FAIL,
    THROW
  }

  /** A function from a number to a cell, which logs its argument and ends after some ticks. */
  record Arrow(int ticks, int addend, Ending ending) {}

  private record World(Schedule schedule, List<String> log) {
    IVar<Integer> call(Arrow arrow, int argument) {
      log.add(arrow + " of " + argument);
      return after(arrow.ticks(), arrow, 31 * argument + arrow.addend());
    }

    /** As {@link #call}, but a throw at the very start becomes a failure, as it does in a bind. */
    IVar<Integer> start(Arrow arrow, int argument) {
      try {
        return call(arrow, argument);
      } catch (ArithmeticException thrown) {
        return IVar.failed(thrown);
      }
    }

    private IVar<Integer> after(int ticks, Arrow arrow, int value) {
      if (ticks > 0) {
        return schedule.tick().bind(_ -> after(ticks - 1, arrow, value));
      }
      return switch (arrow.ending()) {
        case RETURN -> IVar.of(value);
        case FAIL -> IVar.failed(new ArithmeticException("failed at " + value));
        case THROW -> throw new ArithmeticException("threw at " + value);
        case FILL -> {
          IVar<Integer> cell = IVar.on(schedule);
          schedule.execute(() -> cell.fill(value));
          yield cell;
        }
      };
    }
  }

  @Provide
  Arbitrary<Arrow> arrows() {
    Arbitrary<Ending> mostlyValues =
        Arbitraries.oneOf(Arbitraries.of(Ending.class), Arbitraries.of(Ending.RETURN, Ending.FILL));
    return Combinators.combine(
            Arbitraries.integers().between(0, 3), Arbitraries.integers(), mostlyValues)
        .as(Arrow::new);
  }

  @Property(seed = SEED, tries = 1_000)
  void leftIdentity(@ForAll int x, @ForAll("arrows") Arrow f) {
    assertThat(observe(w -> IVar.of(x).bind(y -> w.call(f, y))))
        .isEqualTo(observe(w -> w.start(f, x)));
  }

  @Property(seed = SEED, tries = 1_000)
  void rightIdentity(@ForAll int x, @ForAll("arrows") Arrow m) {
    assertThat(observe(w -> w.start(m, x).bind(IVar::of))).isEqualTo(observe(w -> w.start(m, x)));
  }

  @Property(seed = SEED, tries = 1_000)
  void associativity(
      @ForAll("arrows") Arrow m, @ForAll("arrows") Arrow f, @ForAll("arrows") Arrow g) {
    assertThat(observe(w -> w.start(m, 1).bind(x -> w.call(f, x)).bind(y -> w.call(g, y))))
        .isEqualTo(observe(w -> w.start(m, 1).bind(x -> w.call(f, x).bind(y -> w.call(g, y)))));
  }

  @Property(seed = SEED, tries = 1_000)
  void mapIsBindThenReturn(@ForAll int addend, @ForAll("arrows") Arrow m) {
    assertThat(observe(w -> w.start(m, 1).map(x -> x + addend)))
        .isEqualTo(observe(w -> w.start(m, 1).bind(x -> IVar.of(x + addend))));
  }

  private static List<String> observe(Function<World, IVar<Integer>> program) {
    List<String> log = new ArrayList<>();
    log.add(
        Schedule.run(schedule ->
            program
                .apply(new World(schedule, log))
                .map(value -> "value " + value)
                .recover(failure -> IVar.of(failure.toString()))));
    return log;
  }
}
