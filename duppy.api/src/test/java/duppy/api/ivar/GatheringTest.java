package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GatheringTest {
  private final QueuedExecutor executor = new QueuedExecutor();
  private final IVar<String> left = IVar.on(executor);
  private final IVar<String> right = IVar.on(executor);
  private final IOException failure = new IOException("disk");

  @Test
  void theFirstFillWinsHoweverSlowItsExecutorIs() {
    IVar<String> quick = IVar.on(Runnable::run);
    IVar<String> first = IVar.firstOf(List.of(quick, right));
    right.fill("right");
    quick.fill("quick");
    assertThat(first.join()).isEqualTo("right");
  }

  @Test
  void aFailureWinsARaceToo() {
    IVar<String> first = IVar.firstOf(List.of(left, right));
    right.fail(failure);
    left.fill("late");
    assertThatThrownBy(first::join).hasCause(failure);
  }

  @Test
  void amongCellsAlreadyDoneTheEarliestInTheListWins() {
    assertThat(IVar.firstOf(List.of(left, IVar.of("a"), IVar.of("b"))).join()).isEqualTo("a");
  }

  @Test
  void firstOfNothingIsRefusedAndAllOfNothingIsEmpty() {
    assertThatIllegalArgumentException().isThrownBy(() -> IVar.firstOf(List.of()));
    assertThat(IVar.allOf(List.of()).join()).isEmpty();
  }

  @Test
  void allOfKeepsTheOrderOfItsListWithNullsAndRepeats() {
    IVar<List<String>> all = IVar.allOf(List.of(left, IVar.of("full"), right, left));
    right.fill(null);
    assertThat(all.isDone()).isFalse();
    left.fill("left");
    assertThat(all.join()).containsExactly("left", "full", null, "left");
  }

  @Test
  void allOfFailsWithoutWaitingForTheRest() {
    IVar<List<String>> all = IVar.allOf(List.of(left, right));
    right.fail(failure);
    assertThat(all.isDone()).isTrue();
    left.fill("late");
    assertThatThrownBy(all::join).hasCause(failure);
  }

  @Test
  void theResultUsesTheFirstExecutorInTheList() {
    List<Object> seen = new ArrayList<>();
    IVar.allOf(List.of(IVar.of("full"), left)).addCallback(seen::addAll);
    left.fill("left");
    assertThat(seen).isEmpty();
    executor.runAll();
    assertThat(seen).containsExactly("full", "left");
  }
}
