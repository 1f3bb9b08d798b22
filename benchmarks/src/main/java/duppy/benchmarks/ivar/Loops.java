package duppy.benchmarks.ivar;

import duppy.api.ivar.IVar;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * A loop written as a recursive bind on a pending cell, which the caller then fills. The first cell
 * is held throughout, and {@code atLastRound} runs before the result is known.
 */
final class Loops {
  private final int rounds;
  private final Runnable atLastRound;
  private final Queue<Runnable> fills = new ArrayDeque<>();

  private Loops(int rounds, Runnable atLastRound) {
    this.rounds = rounds;
    this.atLastRound = atLastRound;
  }

  static int onIVars(int rounds, Runnable atLastRound) {
    Loops loop = new Loops(rounds, atLastRound);
    IVar<Integer> first = loop.ivar(0);
    loop.fillAll();
    return first.join();
  }

  static int onFutures(int rounds, Runnable atLastRound) {
    Loops loop = new Loops(rounds, atLastRound);
    CompletableFuture<Integer> first = loop.future(0);
    loop.fillAll();
    return first.join();
  }

  private IVar<Integer> ivar(int round) {
    if (round == rounds) {
      atLastRound.run();
      return IVar.of(round);
    }
    IVar<Integer> tick = IVar.on(Runnable::run);
    fills.add(() -> tick.fill(round + 1));
    return tick.bind(this::ivar);
  }

  private CompletableFuture<Integer> future(int round) {
    if (round == rounds) {
      atLastRound.run();
      return CompletableFuture.completedFuture(round);
    }
    CompletableFuture<Integer> tick = new CompletableFuture<>();
    fills.add(() -> tick.complete(round + 1));
    return tick.thenCompose(this::future);
  }

  private void fillAll() {
    for (Runnable fill = fills.poll(); fill != null; fill = fills.poll()) {
      fill.run();
    }
  }
}
