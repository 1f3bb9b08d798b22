package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private final List<Object> seen = new ArrayList<>();

  @Test
  void loopsThatTickTakeTurns() {
    Schedule.run(s -> IVar.allOf(List.of(say(s, "a", 3), say(s, "b", 2))));
    assertThat(seen).containsExactly("a", "b", "a", "b", "a");
  }

  private IVar<Void> say(Schedule schedule, String word, int times) {
    if (times == 0) {
      return IVar.of(null);
    }
    seen.add(word);
    return schedule.tick().bind(_ -> say(schedule, word, times - 1));
  }

  @Test
  void theRunGoesOnUntilNoJobIsLeft() {
    int result =
        Schedule.run(s -> {
          say(s, "background", 3);
          return IVar.of(7);
        });
    assertThat(result).isEqualTo(7);
    assertThat(seen).hasSize(3);
  }

  @Test
  void aResultThatCanNeverBeFilledIsReported() {
    assertThatIllegalStateException()
        .isThrownBy(() -> Schedule.run(s -> s.tick().bind(_ -> IVar.on(s))))
        .withMessageContaining("can never be filled");
  }

  @Test
  void joinOnAPendingCellThrowsInsteadOfHangingTheSchedule() {
    assertThatIllegalStateException()
        .isThrownBy(() -> Schedule.run(s -> IVar.of(s.tick().join())))
        .withMessageContaining("Use bind");
  }

  @Test
  void aJobThatThrowsEndsTheRun() {
    RuntimeException thrown = new RuntimeException("bug");
    assertThatThrownBy(() ->
            Schedule.run(s -> {
              s.execute(() -> {
                throw thrown;
              });
              return say(s, "once", Integer.MAX_VALUE);
            }))
        .isSameAs(thrown);
    assertThat(seen).containsExactly("once");
  }

  @Test
  void aFillFromAnotherThreadKeepsItsPlaceInTheQueue() {
    Schedule.run(s -> {
      IVar<String> cell = IVar.on(s);
      cell.addCallback(_ -> seen.add(Thread.currentThread()));
      CompletableFuture.runAsync(() -> cell.fill("x")).join();
      s.execute(() -> seen.add("later"));
      return cell;
    });
    assertThat(seen).containsExactly(Thread.currentThread(), "later");
  }

  @Test
  void anEndedScheduleRefusesJobsFromAnyThread() {
    Schedule ended = Schedule.run(IVar::of);
    assertThatThrownBy(ended::tick).isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(CompletableFuture.runAsync(() -> ended.execute(() -> {}))::join)
        .hasCauseInstanceOf(RejectedExecutionException.class);
  }
}
