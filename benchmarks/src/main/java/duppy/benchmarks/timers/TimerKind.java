package duppy.benchmarks.timers;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.Schedulers;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.TimerTask;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The contenders that have timers. */
public enum TimerKind {
  DUPPY,
  FORK_JOIN,
  SCHEDULED_POOL,
  NETTY_NIO,
  NETTY_EPOLL,
  NETTY_WHEEL;

  public TimerService start() {
    return switch (this) {
      case DUPPY -> new OnDuppy(Schedulers.mounted(1));
      case FORK_JOIN -> OnExecutor.of(JdkPools.forkJoin(1));
      case SCHEDULED_POOL -> OnExecutor.of(JdkPools.scheduled(1));
      case NETTY_NIO -> OnExecutor.of(NettyLoops.nio(1));
      case NETTY_EPOLL -> OnExecutor.of(NettyLoops.epoll(1));
      // Its finest tick, and enough buckets that no timeout here goes round more than once.
      case NETTY_WHEEL -> new OnWheel(new HashedWheelTimer(1, TimeUnit.MILLISECONDS, 1 << 17));
    };
  }

  private record OnDuppy(Scheduler<Priority> scheduler) implements TimerService {
    private static final Priority PRIORITY = Priority.immediate();

    @Override
    public Object set(Duration delay, Runnable task) {
      return scheduler.schedule(PRIORITY, delay, task);
    }

    @Override
    public boolean cancel(Object handle) {
      return ((Handle) handle).cancel();
    }

    @Override
    public void close() {
      scheduler.close();
    }
  }

  private record OnExecutor(ScheduledExecutorService executor, Runnable stop)
      implements TimerService {
    static OnExecutor of(ScheduledExecutorService pool) {
      return new OnExecutor(pool, () -> JdkPools.stop(pool));
    }

    static OnExecutor of(NettyLoops loops) {
      return new OnExecutor(loops.first(), loops::close);
    }

    @Override
    public Future<?> set(Duration delay, Runnable task) {
      return executor.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean cancel(Object handle) {
      return ((Future<?>) handle).cancel(false);
    }

    @Override
    public void close() {
      stop.run();
    }
  }

  private static final class OnWheel implements TimerService {
    private record Adapter(Runnable task) implements TimerTask {
      @Override
      public void run(Timeout timeout) {
        task.run();
      }
    }

    private final HashedWheelTimer wheel;

    /** Reused, since the wheel's users write a TimerTask and pay for no adapter. */
    private Adapter last = new Adapter(() -> {});

    OnWheel(HashedWheelTimer wheel) {
      this.wheel = wheel;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Object set(Duration delay, Runnable task) {
      Adapter adapter = last;
      if (adapter.task() != task) {
        adapter = new Adapter(task);
        last = adapter;
      }
      return wheel.newTimeout(adapter, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean cancel(Object handle) {
      return ((Timeout) handle).cancel();
    }

    @Override
    public void close() {
      wheel.stop();
    }
  }
}
