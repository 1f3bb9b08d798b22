package duppy.api.internal.ivar;

import duppy.api.ivar.IVar;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A first-of or an all-of. The filling threads decide it themselves, so the order of the fills
 * picks the winner and the speed of their executors does not.
 */
public final class Gathering {
  private final boolean wantsAll;
  private final List<Entry> entries;
  private final Cell<?> result;

  /** The values still wanted. Whoever takes it from above zero to zero has decided the result. */
  private final AtomicInteger missing;

  /** Enlisting and deciding may end in either order. The later of the two removes the losers. */
  private final AtomicInteger phasesLeft = new AtomicInteger(2);

  private Gathering(List<Cell<?>> cells, boolean wantsAll, Cell<?> result) {
    this.wantsAll = wantsAll;
    this.result = result;
    this.missing = new AtomicInteger(cells.size());
    this.entries = new ArrayList<>(cells.size());
    for (Cell<?> cell : cells) {
      entries.add(new Entry(cell));
    }
  }

  /** Returns a cell for the first outcome among {@code cells}. */
  public static <T extends @Nullable Object> Cell<T> first(List<? extends IVar<?>> cells) {
    if (cells.isEmpty()) {
      throw new IllegalArgumentException(
          "The first of no cells could never be filled. Give firstOf at least one.");
    }
    return Gathering.<T>start(cells, false);
  }

  /** Returns a cell for all the values of {@code cells}, or for their first failure. */
  public static <T extends @Nullable Object> Cell<List<T>> all(List<? extends IVar<?>> cells) {
    return cells.isEmpty() ? Cell.ofValue(Collections.<T>emptyList()) : start(cells, true);
  }

  private static <R extends @Nullable Object> Cell<R> start(
      List<? extends IVar<?>> given, boolean wantsAll) {
    List<Cell<?>> cells = new ArrayList<>(given.size());
    Executor executor = Delivery.INHERITED;
    for (IVar<?> each : given) {
      Cell<?> cell = (Cell<?>) Objects.requireNonNull(each, "The list of cells holds a null.");
      cells.add(cell);
      executor = Delivery.executorOr(executor, cell.executor());
    }
    Cell<R> result = Cell.<R>readOnly(executor);
    new Gathering(cells, wantsAll, result).enlistAll();
    return result;
  }

  private void enlistAll() {
    for (Entry entry : entries) {
      Object outcome = entry.cell.enlist(entry);
      if (outcome != null && entry.release(outcome)) {
        entry.fire(outcome);
        break;
      }
    }
    endPhase();
  }

  private void endPhase() {
    if (phasesLeft.decrementAndGet() == 0) {
      for (Entry entry : entries) {
        entry.cell.delist(entry);
      }
    }
  }

  private List<@Nullable Object> values() {
    List<@Nullable Object> values = new ArrayList<>(entries.size());
    for (Entry entry : entries) {
      values.add(Outcomes.<@Nullable Object>value(Objects.requireNonNull(entry.cell.outcome())));
    }
    return Collections.unmodifiableList(values);
  }

  private final class Entry extends Waiter {
    private final Cell<?> cell;

    Entry(Cell<?> cell) {
      this.cell = cell;
    }

    @Override
    boolean release(Object outcome) {
      return isDecisive(outcome) ? missing.getAndSet(0) > 0 : missing.decrementAndGet() == 0;
    }

    @Override
    void fire(Object outcome) {
      endPhase();
      result.settle(isDecisive(outcome) ? outcome : Outcomes.ofValue(values()));
    }

    private boolean isDecisive(Object outcome) {
      return !wantsAll || Outcomes.failure(outcome) != null;
    }
  }
}
