package duppy.pool.threads;

import duppy.api.Pool;
import java.util.List;
import java.util.function.Predicate;

/** Holds the turn around every body. */
record ThreadsPool<P>(List<Predicate<? super P>> workers, Turn turn) implements Pool<P> {
  @Override
  public String name() {
    return "threads";
  }

  @Override
  public boolean runsThreadedInPlace() {
    return true;
  }

  @Override
  public void enter(P priority, int rank) {
    turn.take(rank);
  }

  @Override
  public void leave(P priority) {
    turn.give();
  }
}
