package duppy.benchmarks.ivar;

import duppy.api.ivar.IVar;
import duppy.benchmarks.harness.Verify;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Chains of binds, each of which adds one. Callbacks run on the filling thread for both. */
@State(Scope.Benchmark)
public class ChainJmh {
  @Param("1000")
  public int operations;

  @Benchmark
  public void fullIVar() {
    check(bind(IVar.of(0)).join());
  }

  @Benchmark
  public void fullFuture() {
    check(compose(CompletableFuture.completedFuture(0)).join());
  }

  @Benchmark
  public void pendingIVar() {
    IVar<Integer> first = IVar.on(Runnable::run);
    IVar<Integer> last = bind(first);
    first.fill(0);
    check(last.join());
  }

  @Benchmark
  public void pendingFuture() {
    CompletableFuture<Integer> first = new CompletableFuture<>();
    CompletableFuture<Integer> last = compose(first);
    first.complete(0);
    check(last.join());
  }

  @Benchmark
  public void loopIVar() {
    check(Loops.onIVars(operations, () -> {}));
  }

  @Benchmark
  public void loopFuture() {
    check(Loops.onFutures(operations, () -> {}));
  }

  private IVar<Integer> bind(IVar<Integer> first) {
    IVar<Integer> cell = first;
    for (int i = 0; i < operations; i++) {
      cell = cell.bind(value -> IVar.of(value + 1));
    }
    return cell;
  }

  private CompletableFuture<Integer> compose(CompletableFuture<Integer> first) {
    CompletableFuture<Integer> cell = first;
    for (int i = 0; i < operations; i++) {
      cell = cell.thenCompose(value -> CompletableFuture.completedFuture(value + 1));
    }
    return cell;
  }

  private void check(int binds) {
    Verify.count("binds", operations, binds);
  }
}
