package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.Computation;
import duppy.api.internal.engine.Core;
import duppy.api.internal.engine.Party;
import duppy.api.internal.ivar.Cell;
import duppy.api.internal.monitor.Tracer;
import duppy.api.internal.ready.Job;
import duppy.api.internal.ready.Route;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Handles;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.Seat;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.internal.worker.Worker;
import duppy.api.ivar.IVar;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A computation: a job whose every run is one slice of its strand.
 *
 * <p>To park, the body publishes its wait and suspends the strand. The thread that resumed it then
 * arms the wait, so the computation cannot be ready again before it has really left that thread.
 */
public final class Fiber<T extends @Nullable Object> extends Job implements Computation<T>, Party {
  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);
  private static final ThreadLocal<@Nullable Fiber<?>> CURRENT = new ThreadLocal<>();

  // Each bit is set once. The count of live shields lies above them.
  // STARTED     by the first dispatch, unless CANCELLED came first: then the canceller finishes it
  // CANCELLED   by the first cancel, unless FINISHED came first
  // FINISHED    when the body has ended
  private static final int STARTED = 1;
  private static final int CANCELLED = 2;
  private static final int FINISHED = 4;
  private static final int ONE_SHIELD = 8;

  final Core core;
  private final Cell<T> result;
  private volatile int state;
  private volatile @Nullable Wait wait;
  private @Nullable Callable<T> body;
  private @Nullable Strand strand;
  private @Nullable Seat seat;
  private boolean counted;
  private boolean firstSliceIsInline;

  // Used by the body alone.
  boolean blocking;
  boolean unlocked;

  private Fiber(Core core, Object priority, Callable<T> body) {
    super(priority, core.lanes.route(priority));
    this.core = core;
    this.body = core.settings.wrap(priority, body);
    result = Cell.readOnly(new CallbackExecutor(core, priority));
  }

  /** Returns the computation, of any scheduler, whose thread is calling. */
  public static @Nullable Fiber<?> current() {
    return Thread.currentThread().isVirtual() ? CURRENT.get() : null;
  }

  public static <T extends @Nullable Object> Fiber<T> spawn(
      Core core, Object priority, Callable<T> body) {
    Fiber<T> fiber = new Fiber<>(core, priority, body);
    fiber.counted = core.admission.admit(fiber);
    core.dispatcher.enqueue(fiber, Dispatcher.NOW);
    return fiber;
  }

  /** Runs the first slice before returning, in the caller's seat or else in one made for it. */
  public static <T extends @Nullable Object> Fiber<T> runInline(
      Core core, Object priority, Callable<T> body) {
    Fiber<T> fiber = new Fiber<>(core, priority, body);
    fiber.firstSliceIsInline = true;
    fiber.counted = core.admission.admit(fiber);
    Seat caller = core.seatOfCaller();
    if (caller != null && caller.holdsTurn()) {
      caller.lend(fiber, () -> fiber.run(caller));
    } else {
      Seat own = new Seat(core, Thread.currentThread(), Host.Role.SPARE, null);
      core.crew.add(own);
      try {
        own.executeRegardless(fiber);
      } finally {
        core.crew.remove(own);
      }
    }
    return fiber;
  }

  @Override
  public void run(Seat runningOn) {
    boolean inline = firstSliceIsInline;
    firstSliceIsInline = false;
    seat = runningOn;
    Worker worker = inline ? null : runningOn.worker;
    Worker impatient = core.host.isRealTime() ? worker : null;
    if (!inline && core.strands == StrandKind.MOUNTED) {
      runningOn.carriedVirtualThread = true;
    }
    Fiber<?> parked = strand != null ? strand.resume(impatient) : begin(inline, impatient);
    if (parked != null) {
      if (worker != null) {
        worker.sliceEnded();
      }
      parked.arm();
    }
  }

  /** Lets the computation become ready again, now that it has parked. */
  void arm() {
    Wait pending = wait;
    if (pending != null) {
      pending.arm();
    } else {
      core.dispatcher.enqueue(this, Dispatcher.NOW);
    }
  }

  /** The thread is made only now, since the JDK keeps every started one reachable. */
  private @Nullable Fiber<?> begin(boolean inline, @Nullable Worker worker) {
    if (!STATE.compareAndSet(this, 0, STARTED)) {
      return null;
    }
    if (core.lifecycle.isClosed()) {
      finish(null, cancellation());
      return null;
    }
    try {
      Strand made = core.strands.create(this, this::runBody, core.settings.classLoader());
      strand = made;
      return (inline && core.strands == StrandKind.MOUNTED)
          ? core.spares.resume(made)
          : made.resume(worker);
    } catch (RuntimeException | Error noThread) {
      finish(null, noThread);
      return null;
    }
  }

  private void runBody() {
    T value = null;
    Throwable failure = null;
    try {
      CURRENT.set(this);
      if (mustUnwind()) {
        // A portable computation may have waited long for a carrier.
        throw cancellation();
      }
      value = Objects.requireNonNull(body).call();
    } catch (Throwable thrown) {
      failure = thrown;
    }
    finish(value, failure);
  }

  @SuppressWarnings("NullAway") // Without a failure, the value is the body's own T.
  private void finish(@Nullable T value, @Nullable Throwable failure) {
    boolean cancelled = ((int) STATE.getAndBitwiseOr(this, FINISHED) & CANCELLED) != 0;
    body = null;
    try {
      boolean unwound = (cancelled || core.lifecycle.isClosed()) && failure instanceof Cancelled;
      if (failure != null && !unwound) {
        core.failures.report(priority, failure);
      }
      if (cancelled || unwound) {
        core.failures.closeUnwanted(priority, value);
      }
      while (!result.isDone()) {
        try {
          if (cancelled || unwound) {
            result.completeExceptionally(new CancellationException(cancellationMessage()));
          } else if (failure != null) {
            result.completeExceptionally(failure);
          } else {
            result.complete(value);
          }
        } catch (OutOfMemoryError full) {
          FullHeap.pause();
        }
      }
    } finally {
      core.admission.leave(this, counted);
    }
  }

  /** Called by the body. Without a wait, the computation is ready again at once. */
  void park(@Nullable Wait awaited, Object nextPriority, Route nextRoute) {
    Object ownPriority = priority;
    Route ownRoute = route;
    if (awaited != null) {
      publish(awaited);
    }
    Tracer tracer = core.tracer;
    Runnable parkEnded = tracer == null ? null : tracer.parkBegan(ownPriority, awaited);
    moveTo(nextPriority, nextRoute);
    boolean parked = false;
    try {
      Object blocker = awaited == null ? null : awaited.blocker();
      PortableStrand next = core.passesTurns ? takeNextOfBatch() : null;
      if (next != null && strand instanceof PortableStrand own) {
        parked = own.parkInFavourOf(next, blocker);
        if (!parked) {
          seat().show(this);
        }
      } else {
        parked = Objects.requireNonNull(strand).park(blocker);
      }
    } finally {
      if (awaited != null) {
        wait = null;
      }
      if (!parked) {
        moveTo(ownPriority, ownRoute);
      }
    }
    if (!parked) {
      throw new IllegalStateException(
          "This computation is pinned, in a class initializer or under a native frame, and cannot"
              + " park. Wait inside blocking instead.");
    }
    if (parkEnded != null) {
      parkEnded.run();
    }
    if (unlocked) {
      seat().unlock();
    }
  }

  /** If a parked computation is next in the worker's batch, takes it without waking the worker. */
  private @Nullable PortableStrand takeNextOfBatch() {
    Seat own = seat();
    if (own.worker != null
        && !own.isLent()
        && own.worker.nextOfBatch() instanceof Fiber<?> following
        && following.strand instanceof PortableStrand theirs
        && !core.lifecycle.isStopping()) {
      own.begin(following);
      own.worker.takeNextOfBatch();
      following.seat = own;
      return theirs;
    }
    return null;
  }

  /** Called by the body, inside {@code blocking}. */
  void block(Wait awaited) {
    publish(awaited);
    try {
      awaited.block();
    } finally {
      wait = null;
    }
  }

  private void publish(Wait awaited) {
    // Publish before looking. Pairs with a cancel or a stop, which sets its flag and reads the
    // wait.
    wait = awaited;
    if (mustUnwind()) {
      awaited.abort();
    }
  }

  @SuppressWarnings("ReferenceEquality") // Skips the collector's barrier in the usual case.
  private void moveTo(Object newPriority, Route newRoute) {
    if (newPriority != priority || newRoute != route) {
      priority = newPriority;
      route = newRoute;
    }
  }

  boolean mustUnwind() {
    int seen = state;
    return ((seen & CANCELLED) != 0 && seen < ONE_SHIELD) || core.lifecycle.isClosed();
  }

  Cancelled cancellation() {
    return new Cancelled(cancellationMessage());
  }

  private String cancellationMessage() {
    return (state & CANCELLED) != 0 ? "The computation was cancelled." : "The scheduler stopped.";
  }

  void raiseShield() {
    STATE.getAndAdd(this, ONE_SHIELD);
  }

  void lowerShield() {
    STATE.getAndAdd(this, -ONE_SHIELD);
    abort();
  }

  @Override
  public boolean cancel() {
    int seen;
    do {
      seen = state;
      if ((seen & (CANCELLED | FINISHED)) != 0) {
        return false;
      }
    } while (!STATE.compareAndSet(this, seen, seen | CANCELLED));
    if ((seen & STARTED) == 0) {
      core.dispatcher.withdraw(this);
      finish(null, null);
    } else {
      abort();
    }
    return true;
  }

  @Override
  public void abort() {
    // Read the wait first: one that was begun under a new shield then comes with that shield.
    Wait pending = wait;
    if (pending != null && mustUnwind()) {
      pending.abort();
    }
  }

  @Override
  public void drop() {
    core.unwinder.add(unwinder -> unwinder.executeRegardless(this));
  }

  @Override
  public IVar<T> result() {
    return result;
  }

  @Override
  public T join() {
    if (!result.isDone()) {
      if (equals(current())) {
        throw new IllegalStateException("A computation cannot join itself.");
      }
      Parking.awaitFilled(result, core.host);
    }
    return result.join();
  }

  boolean isFinished() {
    return (state & FINISHED) != 0;
  }

  /** For the body's own thread, which runs only while it has one. */
  public Seat seat() {
    return Objects.requireNonNull(seat);
  }

  @Override
  public Thread threadOn(Seat runningOn) {
    Strand own = strand;
    return own != null ? own.thread() : runningOn.thread();
  }

  @Override
  public void describe(Census census) {
    Wait pending = wait;
    Strand own = strand;
    if (pending != null && own != null && !pending.isBlocking() && !pending.hasEnded()) {
      census.waiting(this, () -> "computation waits for " + pending + whereParked(own.thread()));
    }
  }

  private static String whereParked(Thread thread) {
    for (StackTraceElement frame : thread.getStackTrace()) {
      String owner = frame.getClassName();
      if (!owner.matches("(java|jdk|duppy\\.api\\.internal|duppy\\.io\\.nio)\\..*")) {
        return " at " + frame;
      }
    }
    return "";
  }
}
