package duppy.api.internal.cancel;

import duppy.api.Body;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.worker.Dispatcher;
import org.jspecify.annotations.Nullable;

/** A region that the causes around it do not reach, until its deadline. */
public final class Shield extends TimedRegion {
  private final Platform platform;
  private volatile boolean raised = true;

  private Shield(Regions regions, Platform platform, long deadlineNanos) {
    super(regions, deadlineNanos);
    this.platform = platform;
  }

  public static <T extends @Nullable Object, X extends Exception> T run(
      Regions regions,
      Dispatcher dispatcher,
      Platform platform,
      long limitNanos,
      Body<T, X> function)
      throws X {
    long now = platform.nowNanos();
    Shield shield = new Shield(regions, platform, Nanos.after(now, limitNanos));
    shield.enter();
    try {
      dispatcher.setTimer(shield, shield.deadlineNanos, now);
      return function.run();
    } finally {
      shield.leave();
      dispatcher.cancelTimer(shield);
      shield.cancelSuccessor();
      regions.owner.deliverCancel();
    }
  }

  @Override
  Platform platform() {
    return platform;
  }

  @Override
  public void fire(long deadline) {
    raised = false;
    regions.owner.deliverCancel();
    regions.owner.shieldFell();
  }

  @Override
  boolean isShield() {
    return raised;
  }
}
