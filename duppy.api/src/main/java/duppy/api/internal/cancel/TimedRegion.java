package duppy.api.internal.cancel;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.FullHeap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A region with a deadline. That still comes after a stop, which a thread or a call outlives. */
abstract class TimedRegion extends Region {
  private static final Consumer<TimedRegion> LEAVE_TO_JDK = TimedRegion::leaveToJdk;

  final long deadlineNanos;

  /** The JDK's timer that took over at a stop. If it is missed, it finds this region left. */
  private volatile @Nullable Future<?> successor;

  TimedRegion(Regions regions, long deadlineNanos) {
    super(regions);
    this.deadlineNanos = deadlineNanos;
  }

  abstract Platform platform();

  @Override
  public final void drop() {
    if (platform().isRealTime() && !FullHeap.attempt(LEAVE_TO_JDK, this)) {
      fire(deadlineNanos);
    }
  }

  private void leaveToJdk() {
    long left = deadlineNanos - platform().nowNanos();
    successor =
        ForkJoinPool.commonPool().schedule(() -> fire(deadlineNanos), left, TimeUnit.NANOSECONDS);
  }

  final void cancelSuccessor() {
    Future<?> moved = successor;
    if (moved != null) {
      moved.cancel(false);
    }
  }
}
