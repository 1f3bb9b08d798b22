package duppy.api.internal.engine;

import duppy.api.Event;
import duppy.api.Pool;
import duppy.api.Stall;
import duppy.api.internal.computation.Checkpoints;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.computation.Computations;
import duppy.api.internal.computation.JdkCarriers;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.executor.LibrarySupport;
import duppy.api.internal.monitor.FlightRecording;
import duppy.api.internal.monitor.Inspector;
import duppy.api.internal.monitor.LateTicks;
import duppy.api.internal.monitor.StallWarning;
import duppy.api.internal.monitor.StallWatch;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.Platform.Role;
import duppy.api.internal.queue.Bands;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.queue.ReadyQueue;
import duppy.api.internal.ranked.RankedThreads;
import duppy.api.internal.runtime.Admission;
import duppy.api.internal.runtime.BackgroundQueue;
import duppy.api.internal.runtime.BlockingPool;
import duppy.api.internal.runtime.Dispatcher;
import duppy.api.internal.runtime.Drain;
import duppy.api.internal.runtime.EventLoop;
import duppy.api.internal.runtime.EventThreadWaker;
import duppy.api.internal.runtime.Failures;
import duppy.api.internal.runtime.Lifecycle;
import duppy.api.internal.runtime.OnDemandPool;
import duppy.api.internal.runtime.PoolGrowth;
import duppy.api.internal.runtime.Reporter;
import duppy.api.internal.runtime.RunState;
import duppy.api.internal.runtime.Runner;
import duppy.api.internal.runtime.Shutdown;
import duppy.api.internal.runtime.SpareCarriers;
import duppy.api.internal.runtime.ThreadRegistry;
import duppy.api.internal.runtime.TickGate;
import duppy.api.internal.runtime.Tracer;
import duppy.api.internal.runtime.Worker;
import duppy.api.internal.runtime.Workers;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.task.UserThreads;
import duppy.api.internal.timer.Timers;
import duppy.api.internal.wait.Waits;
import duppy.api.ivar.IVar;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the parts of one scheduler, from the lowest layer up. Only {@link Engine} holds it. */
final class Wiring {
  final Platform platform;
  final RunState state = new RunState();
  final Partitions partitions;
  final ReadyQueue ready;
  final Timers timers;
  final BlockingPool blockingPool;
  final Workers workers;
  final PoolGrowth growth;
  final Lifecycle lifecycle;
  final Drain drain;
  final Waits waits;
  final Tasks tasks;
  final UserThreads userThreads;
  final Computations computations;
  final Parking parking;
  final Checkpoints checkpoints;
  final RankedThreads rankedThreads;
  final LibrarySupport support;
  final LateTicks lateTicks;
  final Inspector inspector;
  final EngineView view;

  Wiring(
      EngineBuilder<Object> settings,
      Pool<Object> pool,
      Platform platform,
      ComputationEngine engine,
      Fallbacks<Object> fallbacks,
      ClassLoader loader) {
    this.platform = platform;
    boolean inPlace = pool.runsThreadedInPlace();
    Tracer tracer = settings.flightRecorder ? FlightRecording.tracer() : Tracer.NONE;

    var bands = new Bands(settings.bands, this::workerCount, platform::nowNanos);
    partitions = new Partitions(pool, settings.rank, settings.classifier, bands);
    ready = new ReadyQueue(partitions, settings.maxBlocking, !inPlace);
    var lateness = new LatenessSampler(platform, partitions, settings.sampleLateness);
    timers = new Timers(partitions.initialWorkers(), platform::nowNanos, this::onEarlierTimer);

    var waker = new EventThreadWaker(platform);
    var admission = new Admission(platform, partitions, state, waker, settings.maxPending);
    var failures =
        new Failures(state, settings.onError != null ? settings.onError : fallbacks.onError());
    boolean plain = !settings.flightRecorder && !pool.hasHooks() && settings.bands.isEmpty();
    var ticks = new TickGate();
    var context =
        new Runner.Context(
            platform,
            state,
            pool,
            inPlace,
            plain,
            failures,
            lateness,
            tracer,
            ticks,
            this::awaitCell);
    var threads = new ThreadRegistry(context, waker, loader);
    Function<Role, OnDemandPool> newPool = role -> new OnDemandPool(platform, state, threads, role);
    OnDemandPool auxiliaries = newPool.apply(Role.AUXILIARY);
    OnDemandPool spares = newPool.apply(Role.SPARE);
    var unwinder = new BackgroundQueue(newPool.apply(Role.UNWINDER), threads);
    var reports = new BackgroundQueue(newPool.apply(Role.REPORTER), threads);
    var reporter = new Reporter(reports, settings.log);
    blockingPool =
        new BlockingPool(platform, ready, auxiliaries, waker, reporter, this::onFreeSlot);
    workers =
        new Workers(
            state,
            partitions,
            ready,
            threads,
            (group, index) ->
                new Worker(
                    platform,
                    state,
                    partitions,
                    ready,
                    timers,
                    group,
                    blockingPool,
                    waker,
                    threads,
                    this::onCrash,
                    index));
    var dispatcher = new Dispatcher(platform, state, partitions, ready, timers, workers, lateness);

    waits = new Waits(platform, state, dispatcher, workers);
    tasks =
        new Tasks(
            platform,
            state,
            partitions,
            settings.wrapper,
            admission,
            dispatcher,
            failures,
            unwinder);
    userThreads = new UserThreads(tasks, threads, workers, waker, !inPlace);
    var carriers = new JdkCarriers();
    computations =
        new Computations(
            platform,
            state,
            tasks,
            admission,
            dispatcher,
            failures,
            unwinder,
            threads,
            spares,
            engine,
            carriers,
            loader);
    parking = new Parking(platform, state, tasks, waits, admission);
    checkpoints = new Checkpoints(parking, ready, timers);
    rankedThreads = new RankedThreads(tasks, ready, threads, waker, tracer, inPlace);
    var spareCarriers =
        new SpareCarriers(
            platform,
            state,
            partitions,
            ready,
            blockingPool,
            dispatcher,
            workers,
            threads,
            spares,
            rankedThreads::exist);
    var warning = new StallWarning(platform);
    var onStall = reporting(reporter, tracer, settings.onStall, warning);
    var onCycle = reporting(reporter, tracer, settings.onStall, warning::acceptCycle);
    long stallAfter = settings.stallAfterNanos;
    var synchronizers = new Synchronizers(parking, computations, waker, stallAfter, onCycle);
    support = new LibrarySupport(state, tasks, waits, admission, failures, unwinder, synchronizers);
    inspector =
        new Inspector(
            platform,
            state,
            engine.label(),
            partitions,
            ready,
            timers,
            workers,
            threads,
            userThreads,
            admission,
            failures,
            lateness,
            synchronizers);

    lateTicks = new LateTicks(platform, threads, ready, waker, reporter, tracer);
    var stalls = new StallWatch(threads, ready, stallAfter, inPlace, onStall);
    growth =
        new PoolGrowth(context, workers, reporter, partitions.poolName(), settings.growAfterNanos);
    // Those that may find no memory or no thread come last.
    List<Housekeeping> housekeeping =
        List.of(
            blockingPool,
            reports,
            workers,
            stalls,
            growth,
            lateness,
            threads,
            rankedThreads,
            spareCarriers,
            synchronizers,
            lateTicks,
            carriers);
    var eventLoop =
        new EventLoop(platform, state, timers, workers, waker, housekeeping, stallAfter);
    var shutdown =
        new Shutdown(
            platform,
            state,
            admission,
            timers,
            ready,
            dispatcher,
            workers,
            threads,
            List.of(auxiliaries, spares),
            unwinder,
            reports);
    lifecycle =
        new Lifecycle(
            platform,
            state,
            threads,
            waker,
            workers,
            reporter,
            eventLoop,
            shutdown,
            settings.onFatal != null ? settings.onFatal : fallbacks.onFatal(),
            partitions.poolName());
    drain = new Drain(shutdown, lifecycle, eventLoop, ticks, spares, userThreads::exist);
    view =
        new EngineView(
            state,
            timers,
            workers,
            threads,
            Math.max(stallAfter, settings.growAfterNanos),
            synchronizers::isPending);
  }

  /** Returns what has a stall recorded and given to its handler, on the reporter's thread. */
  private static Consumer<Stall<Object>> reporting(
      Reporter reporter,
      Tracer tracer,
      @Nullable Consumer<? super Stall<Object>> chosen,
      Consumer<Stall<?>> fallback) {
    Consumer<? super Stall<Object>> handler = chosen != null ? chosen : fallback;
    return stall ->
        reporter.report(() -> {
          tracer.stalled(stall);
          handler.accept(stall);
        });
  }

  // These lead up the layers, to parts that are made after their callers.

  private void onEarlierTimer(long deadlineNanos) {
    workers.ensureOneWakesBy(deadlineNanos);
  }

  private int workerCount() {
    return workers.all().length;
  }

  private void onFreeSlot() {
    workers.wakeForReadyWork();
  }

  private void onCrash(Throwable cause) {
    lifecycle.crash(cause);
  }

  private void awaitCell(IVar<?> cell) {
    parking.await(null, Event.filled(cell));
  }
}
