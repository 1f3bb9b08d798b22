package duppy.api.internal.engine;

import duppy.api.Band;
import duppy.api.Classifier;
import duppy.api.Execution;
import duppy.api.Pool;
import duppy.api.Scheduler;
import duppy.api.Stall;
import duppy.api.Wrapper;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.band.BandLimits;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.SystemPlatform;
import duppy.api.internal.support.Classes;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.JvmExit;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.Stacks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Collects the settings, with their defaults, and wires an engine from them. */
public final class EngineBuilder<P> implements Scheduler.Builder<P> {
  ToIntFunction<? super P> rank = _ -> 0;
  Classifier<? super P> classifier = _ -> Execution.THREADED;
  @Nullable Wrapper<? super P> wrapper;
  private @Nullable Pool<P> pool;
  private @Nullable String poolSpec;
  int maxBlocking = 64;
  int maxPending = Admission.UNLIMITED;
  final List<BandLimits> bands = new ArrayList<>();
  long growAfterNanos = Nanos.SECOND;
  long stallAfterNanos = 500 * Nanos.MILLI;
  @Nullable BiConsumer<? super P, ? super Throwable> onError;
  @Nullable Consumer<? super Throwable> onFatal;
  @Nullable Consumer<? super Stall<P>> onStall;
  @Nullable Consumer<? super String> log;
  boolean sampleLateness = true;
  boolean flightRecorder;
  boolean daemon;
  private @Nullable String mxBeanName;

  @Override
  public EngineBuilder<P> rank(ToIntFunction<? super P> rank) {
    this.rank = Objects.requireNonNull(rank, "rank");
    return this;
  }

  @Override
  public EngineBuilder<P> classifier(Classifier<? super P> classifier) {
    this.classifier = Objects.requireNonNull(classifier, "classifier");
    return this;
  }

  @Override
  public EngineBuilder<P> wrapper(Wrapper<? super P> wrapper) {
    this.wrapper = Objects.requireNonNull(wrapper, "wrapper");
    return this;
  }

  @Override
  public EngineBuilder<P> pool(Pool<P> pool) {
    this.pool = Objects.requireNonNull(pool, "pool");
    return this;
  }

  @Override
  public EngineBuilder<P> pool(String spec) {
    poolSpec = notBlank(spec, "The pool spec is empty. Give one such as domains or domains:4.");
    pool = null;
    return this;
  }

  @Override
  public EngineBuilder<P> maxBlocking(int slots) {
    maxBlocking = positive("maxBlocking", slots);
    return this;
  }

  @Override
  public EngineBuilder<P> maxPending(int tasks) {
    maxPending = positive("maxPending", tasks);
    return this;
  }

  @Override
  public EngineBuilder<P> band(Band band) {
    BandLimits limits = (BandLimits) Objects.requireNonNull(band, "band");
    limits.requireRoomBeside(bands);
    bands.add(limits);
    return this;
  }

  @Override
  public EngineBuilder<P> growAfter(Duration saturation) {
    growAfterNanos = positive("growAfter", saturation);
    return this;
  }

  @Override
  public EngineBuilder<P> stallAfter(Duration threshold) {
    stallAfterNanos = positive("stallAfter", threshold);
    return this;
  }

  @Override
  public EngineBuilder<P> onError(BiConsumer<? super P, ? super Throwable> handler) {
    onError = Objects.requireNonNull(handler, "handler");
    return this;
  }

  @Override
  public EngineBuilder<P> onFatal(Consumer<? super Throwable> handler) {
    onFatal = Objects.requireNonNull(handler, "handler");
    return this;
  }

  @Override
  public EngineBuilder<P> onStall(Consumer<? super Stall<P>> handler) {
    onStall = Objects.requireNonNull(handler, "handler");
    return this;
  }

  @Override
  public EngineBuilder<P> log(Consumer<? super String> log) {
    this.log = Objects.requireNonNull(log, "log");
    return this;
  }

  @Override
  public EngineBuilder<P> sampleLateness(boolean sample) {
    sampleLateness = sample;
    return this;
  }

  @Override
  public EngineBuilder<P> daemon() {
    daemon = true;
    return this;
  }

  @Override
  public EngineBuilder<P> flightRecorder() {
    requireModule("jdk.jfr", "flightRecorder");
    flightRecorder = true;
    return this;
  }

  @Override
  public EngineBuilder<P> mxBean(String name) {
    requireModule("java.management", "mxBean");
    mxBeanName = notBlank(name, "The MXBean's name is empty. Give it one.");
    return this;
  }

  @Override
  public Engine<P> build() {
    SystemPlatform platform = new SystemPlatform(classLoader());
    // These are needed when descriptors or memory have run out, and loading them then would fail.
    var _ = platform.pollers();
    Classes.initialize(Log.class, JvmExit.class, FullHeap.class, FullStack.class, Stacks.class);
    return build(platform, ComputationEngine.choose());
  }

  /** Builds an engine on another platform. */
  public Engine<P> build(Platform platform, ComputationEngine engine) {
    return build(platform, engine, Fallbacks.standard());
  }

  /** Builds an engine on another platform, with other defaults. */
  @SuppressWarnings("unchecked")
  public Engine<P> build(Platform platform, ComputationEngine engine, Fallbacks<P> fallbacks) {
    ClassLoader loader = classLoader();
    Pool<P> given = pool != null || poolSpec != null ? pool : fallbacks.pool();
    Pool<P> chosen = given != null ? given : new PoolChoice(loader).create(poolSpec, rank);
    // The engine carries priorities as objects. All came in as P, so the user's functions fit.
    Wiring parts =
        new Wiring(
            (EngineBuilder<Object>) this,
            (Pool<Object>) chosen,
            platform,
            engine,
            (Fallbacks<Object>) fallbacks,
            loader);
    return new Engine<>(parts, mxBeanName);
  }

  private static ClassLoader classLoader() {
    return Objects.requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), ClassLoader.getSystemClassLoader());
  }

  private static void requireModule(String module, String option) {
    if (ModuleLayer.boot().findModule(module).isEmpty()) {
      throw new IllegalStateException(
          "%s needs the module %s. Start the JVM with --add-modules %s."
              .formatted(option, module, module));
    }
  }

  private static String notBlank(String text, String complaint) {
    if (text.isBlank()) {
      throw new IllegalArgumentException(complaint);
    }
    return text.strip();
  }

  private static int positive(String option, int value) {
    if (value < 1) {
      throw new IllegalArgumentException(option + " must be 1 or more, but is " + value + ".");
    }
    return value;
  }

  private static long positive(String option, Duration value) {
    if (!value.isPositive()) {
      throw new IllegalArgumentException(option + " must be positive, but is " + value + ".");
    }
    return Nanos.of(value);
  }
}
