package duppy.api.internal.executor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Compares an executor's list of unfinished commands with a plain one, across its chunks. */
class CommandListModelTest {
  @Property(seed = "1")
  void itHoldsExactlyTheUnfinishedCommandsOldestFirst(
      @ForAll long seed, @ForAll @IntRange(max = 400) int closeAt) {
    Random random = new Random(seed);
    CommandList commands = new CommandList();
    List<Command> model = new ArrayList<>();
    for (int step = 0; step <= closeAt || !model.isEmpty(); step++) {
      if (step == closeAt) {
        commands.close();
      } else if (random.nextInt(4) < (step % 200 < 120 ? 3 : 1)) {
        Command added = commands.add(() -> {});
        assertThat(added == null).isEqualTo(step > closeAt);
        Optional.ofNullable(added).ifPresent(model::add);
      } else if (!model.isEmpty()) {
        Command ending = model.remove(random.nextBoolean() ? 0 : random.nextInt(model.size()));
        if (random.nextBoolean()) {
          ending.run();
        } else {
          assertThat(ending.withdraw()).isTrue();
        }
        assertThat(ending.withdraw()).isFalse();
      }
      assertThat(commands.unfinished()).isEqualTo(model);
      assertThat(commands.isFinished()).isEqualTo(step >= closeAt && model.isEmpty());
    }
  }
}
