package duppy.testkit.internal.time;

import duppy.api.Pool;
import duppy.api.internal.computation.StrandKind;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.internal.engine.Fallbacks;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Blocking;
import duppy.testkit.VirtualScheduler;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** The engine on a {@link VirtualHost}, with the calls that drive it. */
public final class VirtualEngine<P> extends Engine<P> implements VirtualScheduler<P> {
  private record OneWorker<P>(String name, List<Predicate<? super P>> workers) implements Pool<P> {}

  private final VirtualHost host;
  private final Verdicts verdicts;
  private final Guard guard;

  private VirtualEngine(Engine<P> engine, VirtualHost host, Verdicts verdicts) {
    super(engine);
    this.host = host;
    this.verdicts = verdicts;
    guard = new Guard(host, engine.core(), verdicts, () -> engine.stop(Duration.ZERO));
  }

  public static <P> VirtualEngine<P> of(Builder<P> builder, long seed) {
    if (!(builder instanceof EngineBuilder<P> real)) {
      throw new IllegalArgumentException(
          "The builder must come from Scheduler.builder() or Scheduler.standard().");
    }
    Verdicts verdicts = new Verdicts(seed);
    VirtualHost host = new VirtualHost(seed, verdicts);
    Fallbacks<P> fallbacks =
        new Fallbacks<>(
            new OneWorker<P>("virtual", List.of(Pool.acceptAll())),
            (priority, cause) ->
                verdicts.failed("A task of priority " + priority, host.nowNanos(), cause),
            cause -> verdicts.failed("The event loop", host.nowNanos(), cause));
    // Portable whatever the JVM's flags, so that a seed means the same order everywhere.
    Engine<P> engine = real.build(host, StrandKind.PORTABLE, fallbacks);
    host.attach(engine.core());
    host.adoptCaller();
    VirtualEngine<P> virtual = new VirtualEngine<>(engine, host, verdicts);
    virtual.guard.start();
    return virtual;
  }

  @Override
  public void start() {
    super.start();
    host.adoptCaller();
  }

  @Override
  public void runUntilIdle() {
    advance(Duration.ZERO);
  }

  @Override
  public void advance(Duration duration) {
    long target = after(duration);
    if (target == Nanos.NEVER) {
      throw new IllegalArgumentException(
          "The clock ends at 292 years, and cannot advance by " + duration + ".");
    }
    if (host.isInside()) {
      throw new IllegalStateException(
          "Only the test can drive the scheduler. To let time pass in a task, call spend.");
    }
    if (!started()) {
      throw new IllegalStateException("The scheduler has not been started. Call start() first.");
    }
    host.runUntil(target);
    verdicts.throwFailures();
  }

  @Override
  public void spend(Duration duration) {
    long end = after(duration);
    if (!host.isInside()) {
      throw new IllegalStateException(
          "Only a task or a computation can spend time. In the test, call advance.");
    }
    Blocking.until(host, end, host::isAbandoned);
  }

  @Override
  public void setPatience(Duration realTime) {
    if (!realTime.isPositive()) {
      throw new IllegalArgumentException("The patience must be positive, but is " + realTime + ".");
    }
    guard.setPatience(realTime);
  }

  @Override
  public void stop() {
    if (host.isInside()) {
      super.stop();
      return;
    }
    if (verdicts.isStuck()) {
      verdicts.throwIfUnheard();
      return;
    }
    super.stop();
    guard.dismiss();
    verdicts.throwFailures();
  }

  private long after(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("Time cannot go back, but " + duration + " is negative.");
    }
    return Nanos.after(host.nowNanos(), Nanos.of(duration));
  }
}
