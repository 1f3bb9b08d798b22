package duppy.api.internal.ivar;

/** The engine's wait on a cell, which the fill itself ends. */
public final class Subscription extends Waiter {
  private final CellState cell;
  private final Runnable action;

  Subscription(CellState cell, Runnable action) {
    this.cell = cell;
    this.action = action;
  }

  @Override
  boolean release(Object outcome) {
    try {
      action.run();
    } catch (Throwable failure) {
      Trampoline.reportUncaught(failure);
    }
    return false;
  }

  /** Gives up the wait, and returns whether that came before the fill. Any thread may call it. */
  public boolean cancel() {
    return cell.delist(this);
  }
}
