package duppy.api.internal.ivar;

/** The engine's wait on a cell, which the fill itself ends. */
final class Release extends Waiter implements Subscription {
  private final CellState cell;
  private final Runnable action;

  Release(CellState cell, Runnable action) {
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

  @Override
  public boolean cancel() {
    return cell.delist(this);
  }
}
