package duppy.api.ivar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The cells here run their callbacks on the filling thread, which is hardest on the stack. */
class StackSafetyTest {
  private static final int MILLION = 1_000_000;

  @Test
  void aMillionBindsNestedLeftOnAFullCell() throws Exception {
    assertThat(onSmallStack(() -> extend(IVar.of(0), StackSafetyTest::plusOne).join()))
        .isEqualTo(MILLION);
  }

  @Test
  void aMillionBindsNestedLeftOnAPendingCell() throws Exception {
    assertThat(onSmallStack(() -> extendThenFill(StackSafetyTest::plusOne))).isEqualTo(MILLION);
  }

  @Test
  void aMillionBindsNestedRightOnFullCells() throws Exception {
    assertThat(onSmallStack(() -> countUp(0, IVar::of).join())).isEqualTo(MILLION);
  }

  @Test
  void aMillionBindsNestedRightOnPendingCells() throws Exception {
    assertThat(onSmallStack(() -> Schedule.run(s -> countUp(0, n -> s.tick().map(_ -> n)))))
        .isEqualTo(MILLION);
  }

  @Test
  void aMillionBindsThatAreNotTailCalls() throws Exception {
    assertThat(onSmallStack(() -> depthOf(MILLION).join())).isEqualTo(MILLION);
  }

  @Test
  void aMillionLinksInARow() throws Exception {
    assertThat(onSmallStack(() -> extendThenFill(StackSafetyTest::linkTo))).isZero();
  }

  @Test
  void aMillionNestedRaces() throws Exception {
    assertThat(onSmallStack(() -> extendThenFill(cell -> IVar.firstOf(List.of(cell))))).isZero();
  }

  @Test
  void joinAndScheduleWorkAtEveryDepth() throws Exception {
    assertThat(onSmallStack(() -> joinAtEveryDepth(40))).isEqualTo(40);
  }

  private static int joinAtEveryDepth(int depth) {
    if (depth == 0) {
      return 0;
    }
    int one = Schedule.run(s -> s.tick().map(_ -> 1));
    return IVar.of(depth - 1).map(StackSafetyTest::joinAtEveryDepth).join() + one;
  }

  private static IVar<Integer> plusOne(IVar<Integer> cell) {
    return cell.bind(n -> IVar.of(n + 1));
  }

  private static IVar<Integer> linkTo(IVar<Integer> cell) {
    IVar<Integer> gate = IVar.on(Runnable::run);
    IVar<Integer> result = gate.bind(_ -> cell);
    gate.fill(0);
    return result;
  }

  private static IVar<Integer> countUp(int from, IntFunction<IVar<Integer>> cellOf) {
    return from == MILLION ? IVar.of(from) : cellOf.apply(from + 1).bind(n -> countUp(n, cellOf));
  }

  private static IVar<Integer> depthOf(int levels) {
    return levels == 0 ? IVar.of(0) : plusOne(IVar.of(levels - 1).bind(StackSafetyTest::depthOf));
  }

  private static IVar<Integer> extend(IVar<Integer> first, UnaryOperator<IVar<Integer>> step) {
    IVar<Integer> last = first;
    for (int i = 0; i < MILLION; i++) {
      last = step.apply(last);
    }
    return last;
  }

  private static int extendThenFill(UnaryOperator<IVar<Integer>> step) {
    IVar<Integer> first = IVar.on(Runnable::run);
    IVar<Integer> last = extend(first, step);
    first.fill(0);
    assertThat(last.isDone()).isTrue();
    return last.join();
  }

  private static int onSmallStack(Callable<Integer> work) throws Exception {
    FutureTask<Integer> task = new FutureTask<>(work);
    Thread.ofPlatform().daemon().stackSize(256 * 1024).start(task);
    return task.get();
  }
}
