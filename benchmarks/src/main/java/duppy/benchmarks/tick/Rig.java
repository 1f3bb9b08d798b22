package duppy.benchmarks.tick;

import duppy.api.Handle;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Tick;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.PriorityPool;
import duppy.benchmarks.peers.Workers;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A tick that is running, and the workers that take the bulk work beside it. */
record Rig(Workers bulk, Runnable stopTick) implements AutoCloseable {
  static Rig duppy(Scheduler<Priority> scheduler, Priority bulk, TickLog log) {
    Handle ticks =
        scheduler.every(
            Priority.direct(0),
            TickLog.PERIOD,
            Tick.Missed.CATCH_UP,
            tick -> log.add(scheduler.now().minus(tick.deadline()).toNanos()));
    return new Rig(Workers.of(scheduler, _ -> bulk), ticks::cancel);
  }

  /**
   * A timer for each deadline. Netty sets a periodic task's next run only after the last, so each
   * tick would wait out the whole queue in turn and fall ever further behind.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The log checks that every tick ran.
  static Rig netty(NettyLoops loops, TickLog log) {
    long origin = System.nanoTime();
    Runnable tick = log.tickFrom(origin);
    for (long i = 1; i <= log.ticks(); i++) {
      long deadline = origin + i * TickLog.PERIOD.toNanos();
      loops.first().schedule(tick, deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
    return new Rig(loops, () -> {});
  }

  static Rig shared(ScheduledExecutorService pool, TickLog log) {
    long period = TickLog.PERIOD.toNanos();
    Future<?> ticks =
        pool.scheduleAtFixedRate(
            log.tickFrom(System.nanoTime()), period, period, TimeUnit.NANOSECONDS);
    return new Rig(Workers.of(pool), () -> ticks.cancel(false));
  }

  /** A thread that sleeps to each deadline, and runs the tick itself. */
  static Rig sleeper(Thread.Builder thread, Workers bulk, TickLog log) {
    return sleeper(thread, Runnable::run, bulk, log);
  }

  /** A thread that sleeps to each deadline, and hands the tick to the pool at rank 0. */
  static Rig feeder(PriorityPool pool, TickLog log) {
    Executor oneAtATime =
        tick ->
            pool.execute(
                0,
                () -> {
                  synchronized (log) {
                    tick.run();
                  }
                });
    return sleeper(Thread.ofPlatform(), oneAtATime, pool, log);
  }

  private static Rig sleeper(Thread.Builder builder, Executor ticks, Workers bulk, TickLog log) {
    long origin = System.nanoTime();
    Runnable tick = log.tickFrom(origin);
    Thread thread =
        builder.start(() -> {
          long deadline = origin + TickLog.PERIOD.toNanos();
          while (!Thread.currentThread().isInterrupted()) {
            long left = deadline - System.nanoTime();
            if (left > 0) {
              LockSupport.parkNanos(left);
            } else {
              ticks.execute(tick);
              deadline += TickLog.PERIOD.toNanos();
            }
          }
        });
    return new Rig(
        bulk,
        () -> {
          thread.interrupt();
          Verify.reaches("stopped timer thread", 1, () -> thread.isAlive() ? 0 : 1);
        });
  }

  @Override
  public void close() {
    stopTick.run();
    bulk.close();
  }
}
