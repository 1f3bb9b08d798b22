package duppy.benchmarks.tick;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Tick;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.NettyLoops;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A tick that writes to its log until it is closed. */
public interface Ticker extends AutoCloseable {
  @Override
  void close();

  static Ticker duppy(Scheduler<Priority> scheduler, TickLog log) {
    Handle ticks =
        scheduler.every(
            Priority.direct(0),
            log.period(),
            Tick.Missed.CATCH_UP,
            tick -> log.add(scheduler.now().minus(tick.deadline()).toNanos()));
    return ticks::cancel;
  }

  /**
   * A timer for each deadline. Netty sets a periodic task's next run only after the last, so each
   * tick would wait out the whole queue in turn and fall ever further behind.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The log checks that every tick ran.
  static Ticker netty(NettyLoops loops, TickLog log) {
    long origin = System.nanoTime();
    Runnable tick = log.tickFrom(origin);
    for (long i = 1; i <= log.ticks(); i++) {
      long deadline = origin + i * log.period().toNanos();
      loops.first().schedule(tick, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
    return () -> {};
  }

  static Ticker atFixedRate(ScheduledExecutorService pool, TickLog log) {
    long period = log.period().toNanos();
    Future<?> ticks =
        pool.scheduleAtFixedRate(
            log.tickFrom(System.nanoTime()), period, period, TimeUnit.NANOSECONDS);
    return () -> ticks.cancel(false);
  }

  /** A thread that sleeps until {@code earlyNanos} before each deadline, and spins for the rest. */
  static Ticker sleeper(Thread.Builder builder, long earlyNanos, Executor ticks, TickLog log) {
    long period = log.period().toNanos();
    long origin = System.nanoTime();
    Runnable tick = log.tickFrom(origin);
    Thread thread =
        builder.start(() -> {
          long deadline = origin + period;
          while (!Thread.currentThread().isInterrupted()) {
            long left = deadline - System.nanoTime();
            if (left > earlyNanos) {
              LockSupport.parkNanos(left - earlyNanos);
            } else if (left > 0) {
              Thread.onSpinWait();
            } else {
              ticks.execute(tick);
              deadline += period;
            }
          }
        });
    return () -> {
      thread.interrupt();
      Verify.reaches("stopped timer thread", 1, () -> thread.isAlive() ? 0 : 1);
    };
  }
}
