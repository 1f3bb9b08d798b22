package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.timer.Timer;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The end of a ranked thread's sleep or timed wait. */
final class ThreadTimeout extends Timer implements CancelOnly {
  private final Tasks tasks;
  private final byte urgency;
  private final Runnable expire;
  private final long deadlineNanos;

  /** The JDK's timer that took over at a stop. If a cancel misses it, it is a spurious wake-up. */
  private volatile @Nullable Future<?> successor;

  private ThreadTimeout(Tasks tasks, int urgency, Runnable expire, long deadlineNanos) {
    this.tasks = tasks;
    this.urgency = (byte) urgency;
    this.expire = expire;
    this.deadlineNanos = deadlineNanos;
  }

  static ThreadTimeout set(Tasks tasks, int urgency, Runnable expire, long delayNanos) {
    long now = tasks.platform().nowNanos();
    ThreadTimeout timeout = new ThreadTimeout(tasks, urgency, expire, Nanos.after(now, delayNanos));
    tasks.dispatcher().setTimer(timeout, timeout.deadlineNanos, now);
    return timeout;
  }

  @Override
  public int urgency() {
    return urgency;
  }

  @Override
  public void fire(long deadline) {
    expire.run();
  }

  @Override
  public void drop() {
    long left = deadlineNanos - tasks.platform().nowNanos();
    successor = VirtualThreads.defaultScheduler().schedule(expire, left, TimeUnit.NANOSECONDS);
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    Future<?> moved = successor;
    return moved != null ? moved.cancel(false) : tasks.dispatcher().cancelTimer(this);
  }
}
