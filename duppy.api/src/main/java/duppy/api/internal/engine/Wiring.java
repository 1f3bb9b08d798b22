package duppy.api.internal.engine;

import duppy.api.Pool;
import duppy.api.Stall;
import duppy.api.internal.admission.Admission;
import duppy.api.internal.admission.Chooser;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.computation.Attachments;
import duppy.api.internal.computation.Checkpoints;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.computation.Computations;
import duppy.api.internal.computation.JdkCarriers;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.executor.LibrarySupport;
import duppy.api.internal.gate.Gates;
import duppy.api.internal.lifecycle.Drain;
import duppy.api.internal.lifecycle.EventLoop;
import duppy.api.internal.lifecycle.Lifecycle;
import duppy.api.internal.lifecycle.Shutdown;
import duppy.api.internal.monitor.FlightRecording;
import duppy.api.internal.monitor.Inspector;
import duppy.api.internal.monitor.LateTicks;
import duppy.api.internal.monitor.StallWarning;
import duppy.api.internal.monitor.StallWatch;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.Platform.Role;
import duppy.api.internal.queue.LatenessSampler;
import duppy.api.internal.queue.Partitions;
import duppy.api.internal.ranked.RankedThreads;
import duppy.api.internal.runner.BackgroundQueue;
import duppy.api.internal.runner.EventThreadWaker;
import duppy.api.internal.runner.Failures;
import duppy.api.internal.runner.OnDemandPool;
import duppy.api.internal.runner.Reporter;
import duppy.api.internal.runner.RoundClock;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.runner.TickGate;
import duppy.api.internal.runner.Tracer;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Reporting;
import duppy.api.internal.sync.Synchronizers;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.task.UserThreads;
import duppy.api.internal.timer.Timers;
import duppy.api.internal.wait.Waits;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.PoolGrowth;
import duppy.api.internal.worker.Shared;
import duppy.api.internal.worker.Workers;
import duppy.api.ivar.IVar;
import java.util.List;
import java.util.function.Consumer;

/** Makes the parts of one scheduler, from the lowest layer up. Only {@link Engine} holds it. */
final class Wiring implements Chooser.Workers {
  final Shared shared;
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
  final Tracer tracer;
  final Gates gates;

  Wiring(
      EngineBuilder<Object> settings,
      Pool<Object> pool,
      Platform platform,
      ComputationEngine engine,
      Fallbacks<Object> fallbacks,
      ClassLoader loader) {
    boolean inPlace = pool.runsThreadedInPlace();
    tracer = settings.flightRecorder ? FlightRecording.tracer() : Tracer.NONE;
    var state = new RunState();
    var bands = settings.bands.stream().map(band -> new BandAccount(band, this::count)).toList();
    var partitions = new Partitions(pool, settings.rank, settings.classifier, bands);
    var chooser = new Chooser(partitions, settings.maxBlocking, !inPlace, this);
    var timers = new Timers(partitions.initialWorkers(), platform::nowNanos, this::onEarlierTimer);
    var waker = new EventThreadWaker(platform);
    shared = new Shared(platform, state, partitions, chooser, timers, waker);

    var lateness = new LatenessSampler(platform, partitions, settings.sampleLateness);
    var failures =
        new Failures(state, settings.onError != null ? settings.onError : fallbacks.onError());
    boolean plain = !settings.flightRecorder && !pool.hasHooks() && bands.isEmpty();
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
            new TickGate(),
            new RoundClock(platform),
            this::awaitCell);
    var threads = new ThreadRegistry(context, waker, loader, settings.daemon);
    var spares = new OnDemandPool(threads, Role.SPARE);
    var unwinder = new BackgroundQueue(threads, Role.UNWINDER);
    var reports = new BackgroundQueue(threads, Role.REPORTER);
    var reporter = new Reporter(reports, settings.log);
    workers = new Workers(shared, threads, reporter, this::onCrash);
    var dispatcher = new Dispatcher(shared, workers, lateness);
    var admission = new Admission(platform, partitions, state, waker, settings.maxPending);

    waits = new Waits(platform, state, dispatcher, workers);
    tasks = new Tasks(shared, settings.wrapper, admission, dispatcher, failures, unwinder);
    userThreads = new UserThreads(tasks, workers, !inPlace);
    var carriers = new JdkCarriers();
    computations = new Computations(tasks, threads, spares, engine, carriers, loader);
    parking = new Parking(platform, state, tasks, waits, new Attachments(state));
    gates = new Gates(parking, tracer);
    checkpoints = new Checkpoints(parking, shared);
    rankedThreads = new RankedThreads(tasks, tracer, inPlace);

    var onStall =
        reporting(
            reporter,
            tracer,
            settings.onStall != null ? settings.onStall : new StallWarning(platform));
    long stallAfter = settings.stallAfterNanos;
    var synchronizers =
        new Synchronizers(parking, computations, gates::admitWaiters, stallAfter, onStall);
    support = new LibrarySupport(parking, synchronizers, gates, rankedThreads);
    inspector = new Inspector(tasks, engine.label(), workers, userThreads, synchronizers, gates);
    lateTicks = new LateTicks(shared, threads, reporter);
    var stalls = new StallWatch(threads, chooser, stallAfter, onStall);
    growth = new PoolGrowth(workers, reporter, partitions.poolName(), settings.growAfterNanos);

    // Those that may find no memory or no thread come last.
    List<Housekeeping> housekeeping =
        List.of(
            workers.blockingPool,
            reports,
            workers,
            new Reporting(stalls),
            growth,
            new Reporting(lateness),
            threads,
            workers.preemption,
            rankedThreads,
            gates,
            new Reporting(synchronizers),
            new Reporting(lateTicks),
            carriers);
    var eventLoop = new EventLoop(shared, workers, housekeeping, stallAfter);
    var shutdown =
        new Shutdown(shared, admission, dispatcher, workers, growth, spares, unwinder, reports);
    Consumer<? super Throwable> onFatal =
        settings.onFatal != null ? settings.onFatal : fallbacks.onFatal();
    lifecycle = new Lifecycle(eventLoop, shutdown, reporter, onFatal);
    drain = new Drain(lifecycle, userThreads::exist);
    long longestWatch = Math.max(stallAfter, settings.growAfterNanos);
    view =
        new EngineView(
            state,
            timers,
            workers,
            threads,
            longestWatch,
            () -> synchronizers.isPending() || gates.isPending());
  }

  /** Returns what has a stall recorded and given to its handler, on the reporter's thread. */
  private static Consumer<Stall<Object>> reporting(
      Reporter reporter, Tracer tracer, Consumer<? super Stall<Object>> handler) {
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

  @Override
  public int count() {
    return workers.all().length;
  }

  @Override
  public boolean runsJob(int worker) {
    return worker < count() && workers.all()[worker].runsJob();
  }

  private void onCrash(Throwable cause) {
    lifecycle.crash(cause);
  }

  private void awaitCell(IVar<?> cell) {
    parking.awaitCell(cell);
  }
}
