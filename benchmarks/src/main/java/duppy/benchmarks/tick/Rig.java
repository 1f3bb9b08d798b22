package duppy.benchmarks.tick;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.peers.DuppyWorkers;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.PriorityPool;
import duppy.benchmarks.peers.Workers;
import io.netty.channel.nio.NioIoHandler;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;

/** A tick that is running, and the workers that take the bulk work beside it. */
record Rig(Workers bulk, Ticker ticker) implements AutoCloseable {
  /** How long before a deadline Duppy's workers ask to be woken. */
  private static final long EARLY_NANOS = 70_000;

  static Rig duppy(Scheduler<Priority> scheduler, Priority bulk, TickLog log) {
    return new Rig(DuppyWorkers.submitting(scheduler, _ -> bulk), Ticker.duppy(scheduler, log));
  }

  static Rig checkpointing(Scheduler<Priority> scheduler, Priority bulk, TickLog log) {
    return new Rig(DuppyWorkers.launching(scheduler, bulk), Ticker.duppy(scheduler, log));
  }

  static Rig netty(int threads, TickLog log) {
    NettyLoops loops = NettyLoops.punctual(NioIoHandler.newFactory(), threads);
    return new Rig(loops, Ticker.netty(loops, log));
  }

  static Rig shared(ScheduledExecutorService pool, TickLog log) {
    return new Rig(Workers.of(pool), Ticker.atFixedRate(pool, log));
  }

  static Rig virtualThreads(int carriers, TickLog log) {
    return new Rig(
        Workers.virtualThreads(carriers),
        Ticker.sleeper(Thread.ofVirtual(), 0, Runnable::run, log));
  }

  /** A thread that sleeps to each deadline and runs the tick itself, beside a pool. */
  static Rig dedicated(int bulkThreads, TickLog log) {
    return ownThread(bulkThreads, 0, log);
  }

  /** The same, but it wakes early and spins, as Duppy does. */
  static Rig spinning(int bulkThreads, TickLog log) {
    return ownThread(bulkThreads, EARLY_NANOS, log);
  }

  private static Rig ownThread(int bulkThreads, long earlyNanos, TickLog log) {
    return new Rig(
        Workers.of(JdkPools.fixed(bulkThreads)),
        Ticker.sleeper(Thread.ofPlatform(), earlyNanos, Runnable::run, log));
  }

  /** A thread that sleeps to each deadline, and hands the tick to a priority pool at rank 0. */
  static Rig feeder(int threads, TickLog log) {
    PriorityPool pool = new PriorityPool(threads);
    Executor oneAtATime =
        tick ->
            pool.execute(
                0,
                () -> {
                  synchronized (log) {
                    tick.run();
                  }
                });
    return new Rig(pool, Ticker.sleeper(Thread.ofPlatform(), 0, oneAtATime, log));
  }

  @Override
  public void close() {
    ticker.close();
    bulk.close();
  }
}
