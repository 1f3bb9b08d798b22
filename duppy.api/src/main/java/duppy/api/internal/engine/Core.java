package duppy.api.internal.engine;

import duppy.api.internal.computation.JdkCarriers;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.computation.Spares;
import duppy.api.internal.computation.StrandKind;
import duppy.api.internal.monitor.LatenessSampler;
import duppy.api.internal.monitor.Tracer;
import duppy.api.internal.ready.Lanes;
import duppy.api.internal.ready.RankedQueue;
import duppy.api.internal.thread.Crew;
import duppy.api.internal.thread.Errands;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.thread.UserThreads;
import duppy.api.internal.timer.Timers;
import duppy.api.internal.worker.Auxiliaries;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.Watchdog;
import duppy.api.internal.worker.Workers;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The mechanisms of one scheduler, through which they reach each other. */
public final class Core {
  private static final int MOST_QUEUED_REPORTS = 1024;

  public final Settings<?> settings;
  public final Host host;
  public final StrandKind strands;
  public final @Nullable Tracer tracer;

  /** Whether the pool may do anything in {@code enter} or {@code leave}. */
  public final boolean hooked;

  /** Whether a computation may resume the next of its batch: nothing has to run between the two. */
  public final boolean passesTurns;

  public final Lifecycle lifecycle;
  public final Admission admission;
  public final Failures failures;
  public final Crew crew;
  public final Errands reporter;
  public final Errands unwinder;
  public final Lanes lanes;
  public final RankedQueue ranked;
  public final Workers workers;
  public final Timers timers;
  public final Dispatcher dispatcher;
  public final Auxiliaries auxiliaries;
  public final UserThreads userThreads;
  public final Spares spares;
  public final JdkCarriers carriers = new JdkCarriers();
  public final Parking parking;
  public final LatenessSampler lateness;
  public final Watchdog watchdog;

  Core(Settings<?> settings, Host host, StrandKind strands, @Nullable Tracer tracer) {
    this.settings = settings;
    this.host = host;
    this.strands = strands;
    this.tracer = tracer;
    hooked = settings.poolHasHooks();
    passesTurns = strands == StrandKind.PORTABLE && tracer == null && !hooked;
    lifecycle = new Lifecycle(this);
    admission = new Admission(lifecycle, settings.maxPending(), !host.isRealTime());
    failures = new Failures(this);
    crew = new Crew(this);
    reporter = new Errands(this, Host.Role.REPORTER);
    unwinder = new Errands(this, Host.Role.UNWINDER);
    lanes = new Lanes(this, settings);
    ranked = new RankedQueue(lanes, settings.maxBlocking(), !settings.runsThreadedInPlace());
    workers = new Workers(this, settings.workers().size());
    timers = new Timers(settings.workers().size(), host::nowNanos, workers::ensureOneWakesBy);
    dispatcher = new Dispatcher(this);
    auxiliaries = new Auxiliaries(this);
    userThreads = new UserThreads(this);
    spares = new Spares(this);
    parking = new Parking(this);
    lateness = new LatenessSampler(host, lanes, settings.samplesLateness());
    watchdog = new Watchdog(this);
  }

  /** Returns the seat that the calling code occupies, if it is one of this scheduler's. */
  public @Nullable Seat seatOfCaller() {
    Seat seat = Seat.ofCaller();
    return seat != null && seat.core.equals(this) ? seat : null;
  }

  /** Runs a user's listener on the reporter thread, unless that has fallen far behind. */
  public void report(Runnable notification) {
    if (reporter.size() < MOST_QUEUED_REPORTS) {
      reporter.add(_ -> notification.run());
    }
  }

  public void log(String message) {
    Consumer<? super String> log = settings.log();
    if (log != null) {
      report(() -> log.accept(message));
    }
  }
}
