package duppy.api.internal.cancel;

import duppy.api.Body;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Dispatcher;
import org.jspecify.annotations.Nullable;

/** A region that the causes around it do not reach, until its deadline. */
public final class Shield extends Region {
  private volatile boolean raised = true;

  private Shield(Regions regions) {
    super(regions);
  }

  public static <T extends @Nullable Object, X extends Exception> T run(
      Regions regions, Dispatcher dispatcher, long nowNanos, long limitNanos, Body<T, X> function)
      throws X {
    Shield shield = new Shield(regions);
    shield.enter();
    try {
      dispatcher.setTimer(shield, Nanos.after(nowNanos, limitNanos), nowNanos);
      return function.run();
    } finally {
      shield.leave();
      dispatcher.cancelTimer(shield);
      regions.owner.deliverCancel();
    }
  }

  @Override
  public void fire(long deadlineNanos) {
    raised = false;
    regions.owner.deliverCancel();
    regions.owner.shieldFell();
  }

  @Override
  boolean isShield() {
    return raised;
  }
}
