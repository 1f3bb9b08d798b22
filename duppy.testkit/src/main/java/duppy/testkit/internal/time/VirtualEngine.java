package duppy.testkit.internal.time;

import duppy.api.Pool;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.Engine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.internal.engine.Fallbacks;
import duppy.api.internal.support.Nanos;
import duppy.testkit.VirtualScheduler;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** The engine on a {@link VirtualPlatform}, with the calls that drive it. */
public final class VirtualEngine<P> extends Engine<P> implements VirtualScheduler<P> {
  private record OneWorker<P>(String name, List<Predicate<? super P>> workers) implements Pool<P> {}

  private final VirtualPlatform platform;
  private final TestFailures failures;
  private final HangDetector hangDetector;

  private VirtualEngine(Engine<P> engine, VirtualPlatform platform, TestFailures failures) {
    super(engine);
    this.platform = platform;
    this.failures = failures;
    hangDetector = new HangDetector(platform, engine, failures);
  }

  public static <P> VirtualEngine<P> of(Builder<P> builder, long seed) {
    if (!(builder instanceof EngineBuilder<P> real)) {
      throw new IllegalArgumentException(
          "The builder must come from Scheduler.builder() or Scheduler.standard().");
    }
    TestFailures failures = new TestFailures(seed);
    VirtualPlatform platform = new VirtualPlatform(seed, failures);
    Fallbacks<P> fallbacks =
        new Fallbacks<>(
            new OneWorker<P>("virtual", List.of(Pool.acceptAll())),
            (priority, cause) ->
                failures.failed(Fallbacks.describeFailed(priority), platform.nowNanos(), cause),
            cause -> failures.failed("The event loop", platform.nowNanos(), cause));
    // Portable whatever the JVM's flags, so that a seed means the same order everywhere.
    Engine<P> engine = real.build(platform, ComputationEngine.PORTABLE, fallbacks);
    platform.attach(engine);
    platform.adoptCaller();
    VirtualEngine<P> virtual = new VirtualEngine<>(engine, platform, failures);
    virtual.hangDetector.start();
    return virtual;
  }

  @Override
  public void start() {
    super.start();
    platform.adoptCaller();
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
    if (platform.isInside()) {
      throw new IllegalStateException(
          "Only the test can drive the scheduler. To let time pass in a task, call spend.");
    }
    if (!started()) {
      throw new IllegalStateException("The scheduler has not been started. Call start() first.");
    }
    platform.runUntil(target);
    failures.throwFailures();
  }

  @Override
  public void spend(Duration duration) {
    long end = after(duration);
    if (!platform.isInside()) {
      throw new IllegalStateException(
          "Only a task or a computation can spend time. In the test, call advance.");
    }
    platform.blockUntil(end, platform::isAbandoned);
  }

  @Override
  public void setPatience(Duration realTime) {
    if (!realTime.isPositive()) {
      throw new IllegalArgumentException("The patience must be positive, but is " + realTime + ".");
    }
    hangDetector.setPatience(realTime);
  }

  @Override
  public void close() {
    if (!platform.isInside() && failures.isStuck()) {
      stop();
    } else {
      super.close();
    }
  }

  @Override
  public void stop() {
    if (platform.isInside()) {
      super.stop();
      return;
    }
    if (failures.isStuck()) {
      failures.throwIfUnheard();
      return;
    }
    super.stop();
    hangDetector.dismiss();
    failures.throwFailures();
  }

  private long after(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("Time cannot go back, but " + duration + " is negative.");
    }
    return Nanos.after(platform.nowNanos(), Nanos.of(duration));
  }
}
