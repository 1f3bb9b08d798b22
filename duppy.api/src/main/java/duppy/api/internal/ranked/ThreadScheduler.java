package duppy.api.internal.ranked;

import duppy.api.internal.platform.VirtualThreads;
import duppy.api.internal.runtime.Runner;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the JDK takes for the scheduler of every ranked thread, and of the threads that they make.
 *
 * <p>It is a {@code ForkJoinPool} with no threads, because only such a scheduler is given the
 * timeouts of its threads. Any other has them fire on one thread of the JDK's, whatever their rank.
 *
 * <p>The JDK calls this from its unblocker thread, from carriers and from pinned threads. So it
 * never blocks, refuses, mounts or runs user code.
 */
final class ThreadScheduler extends ForkJoinPool {
  private final RankedThreads owner;

  ThreadScheduler(RankedThreads owner) {
    super(1);
    this.owner = owner;
    // That takes the pool out of thread dumps.
    shutdown();
  }

  @Override
  public void execute(Runnable continuation) {
    RankedThread ranked = continuation instanceof RankedThread own ? own : adoptChild(continuation);
    if (ranked != null && !owner.state.isClosed()) {
      ranked.wake();
    } else {
      VirtualThreads.defaultScheduler().execute(continuation);
    }
  }

  /** A thread that was made inside a ranked one is ranked if it is started inside one too. */
  private @Nullable RankedThread adoptChild(Runnable continuation) {
    Thread child = VirtualThreads.threadOf(continuation);
    return VirtualThreads.isStarting(child)
            && VirtualThreads.continuationOf(Thread.currentThread()) instanceof RankedThread parent
            && parent.owner.equals(owner)
        ? RankedThread.adopt(child, owner, parent.priority(), parent.level())
        : null;
  }

  /** Called by a carrier, whose thread has just left it to sleep or to wait with a timeout. */
  @Override
  public ScheduledFuture<?> schedule(Runnable expire, long delay, TimeUnit unit) {
    Runner runner = Runner.current(owner.state);
    if (runner == null || !(runner.running() instanceof Stretch ended)) {
      return VirtualThreads.defaultScheduler().schedule(expire, delay, unit);
    }
    long delayNanos = unit.toNanos(delay);
    ended.owner.noteTimeout(delayNanos);
    return ThreadTimeout.set(owner.tasks, ended.owner.level().urgency, expire, delayNanos);
  }
}
