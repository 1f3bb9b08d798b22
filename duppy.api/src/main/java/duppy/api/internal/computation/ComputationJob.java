package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.internal.admission.Waiting;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.ivar.Cell;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.VirtualJob;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import duppy.api.internal.worker.Carrier;
import duppy.api.internal.worker.Dispatcher;
import duppy.api.ivar.IVar;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A computation, whose job runs one slice of its coroutine each time.
 *
 * <p>To park, the body publishes its wait and suspends the coroutine. The thread that resumed it
 * then arms the wait, so the computation cannot be ready again before it has really left that
 * thread.
 */
final class ComputationJob<T extends @Nullable Object> extends Parkable implements Fork<T> {
  private static final Consumer<ComputationJob<?>> CANCEL_RESULT = ComputationJob::cancelResult;

  private static final BiConsumer<Cell<?>, Throwable> FAIL_RESULT = Cell::completeExceptionally;

  private static final BiConsumer<Cell<@Nullable Object>, Object> FILL_RESULT = Cell::complete;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<ComputationJob<?>> STATE =
      AtomicIntegerFieldUpdater.newUpdater(
          (Class<ComputationJob<?>>) (Class<?>) ComputationJob.class, "state");

  // Each bit is set once.
  // STARTED     by the first dispatch, unless CANCELLED came first: then the canceller finishes it
  // CANCELLED   by the first cancel, unless FINISHED came first
  // FINISHED    when the body has ended
  // BY_SCOPE    with CANCELLED, by its scope: then the first dispatch finishes it after all
  // TIMED_OUT   by its scope, after CANCELLED
  private static final int STARTED = 1;
  private static final int CANCELLED = 2;
  private static final int FINISHED = 4;
  private static final int BY_SCOPE = 8;
  private static final int TIMED_OUT = 16;

  final Computations owner;
  private final Cell<T> result;
  private volatile int state;

  /** It is queued at its own level, or at a more urgent one that it has inherited. */
  final Slices job;

  private @Nullable Callable<T> body;
  private @Nullable Coroutine coroutine;

  boolean firstSliceIsInline;

  /** Set before it is queued, if it is a fork. */
  private Fork.@Nullable Parent parent;

  @Nullable String forkedName;

  ComputationJob(Computations owner, Object priority, Callable<T> body) {

    super(priority, owner.tasks().levelOf(priority));
    this.owner = owner;
    job = new Slices();
    this.body = owner.tasks().wrap(priority, body);
    result = Cell.readOnly(new Computations.CallbackExecutor(owner.tasks(), priority));
  }

  /** Returns the computation, of any scheduler, whose thread is calling. */
  static @Nullable ComputationJob<?> current() {
    return of(VirtualJob.current());
  }

  private static @Nullable ComputationJob<?> of(@Nullable Job job) {
    return job instanceof ComputationJob<?>.Slices slices ? slices.computation() : null;
  }

  static @Nullable ComputationJob<?> unfinishedCaller() {
    ComputationJob<?> caller = current();
    return caller != null && !caller.isFinished() ? caller : null;
  }

  ComputationJob<T> admit() {
    FullStack.requireRoom();
    tasks().admission().admit(this, level());
    return this;
  }

  private void runSlice() {
    boolean inline = firstSliceIsInline;
    firstSliceIsInline = false;
    Carrier carrier = inline ? null : Carrier.of(runner());
    Carrier impatient = tasks().platform().isRealTime() ? carrier : null;
    if (!inline && owner.engine() == ComputationEngine.MOUNTED) {
      runner().noteMount();
    }
    if (!inline) {
      chargeTicket(runner());
    }
    ComputationJob<?> parked =
        coroutine != null ? coroutine.resume(impatient) : begin(inline, impatient);
    if (parked != null) {
      if (carrier != null) {
        carrier.sliceEnded();
      }
      parked.arm();
    }
  }

  /** Lets the computation become ready again, now that it has parked. */
  void arm() {
    Wait pending = currentWait();
    if (pending != null) {
      pending.arm();
    } else {
      job.makeReady(Dispatcher.NOW);
    }
  }

  private Runner runner() {
    return job.runner();
  }

  /** For one that was taken and could not run. It goes first in its rank. */
  void putBack() {
    tasks().dispatcher().putBack(job);
    // It may have inherited a rank meanwhile.
    if (inheritedRank() < PriorityLevel.RANKS) {
      requeue();
    }
  }

  @Override
  protected void requeue() {
    tasks().dispatcher().move(job, this::queuedLevel);
  }

  @Override
  protected PriorityLevel queuedLevel() {
    return level().raisedTo(inheritedRank());
  }

  @Override
  protected void goThroughQueue() {
    var _ = tryPark(null, null, null);
  }

  /** The thread is made only now, since the JDK keeps every started one reachable. */
  private @Nullable ComputationJob<?> begin(boolean inline, @Nullable Carrier carrier) {
    int seen = setBit(STARTED, STARTED | CANCELLED);
    if (seen != 0 && (seen & BY_SCOPE) == 0) {
      return null;
    }
    if (seen != 0 || tasks().state().isClosed()) {
      finish(null, cancellation());
      return null;
    }
    try {
      Coroutine made = owner.engine().create(this, this::runBody);
      coroutine = made;
      return (inline && owner.engine() == ComputationEngine.MOUNTED)
          ? owner.resumeOnSpareThread(made)
          : made.resume(carrier);
    } catch (RuntimeException | Error noThread) {
      finish(null, noThread);
      return null;
    }
  }

  private void runBody() {
    T value = null;
    Throwable failure = null;
    try {
      job.becomeCurrent();
      if (forkedName != null) {
        Thread.currentThread().setName(forkedName);
      }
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

  @SuppressWarnings({"NullAway", "unchecked"}) // Without a failure, the value is the body's own T.
  private void finish(@Nullable T value, @Nullable Throwable failure) {
    boolean cancelled = (setBit(FINISHED, 0) & CANCELLED) != 0;
    boolean unwound = (cancelled || tasks().state().isClosed()) && failure instanceof Cancelled;
    body = null;
    leaveTickets();
    try {
      if (failure != null && !unwound) {
        if (parent != null) {
          parent.forkFailed(failure);
        } else {
          tasks().failures().report(priority(), failure);
        }
      }
      if (cancelled || unwound) {
        tasks().failures().closeUnwanted(priority(), value);
        FullHeap.untilDone(CANCEL_RESULT, this);
      } else if (failure != null) {
        FullHeap.untilDone(FAIL_RESULT, result, failure);
      } else {
        FullHeap.untilDone(FILL_RESULT, (Cell<@Nullable Object>) result, value);
      }
    } finally {
      Fork.Parent scope = parent;
      parent = null;
      if (scope != null) {
        tasks().admission().release(level());
        scope.forkEnded(cancelled || unwound, unwound ? failure : null);
      } else {
        tasks().admission().deregister(this, level());
      }
    }
  }

  @Override
  public Wait newWait(Waits waits, PriorityLevel nextLevel) {
    return waits.releasing(job, nextLevel);
  }

  @Override
  public void park(
      @Nullable Wait awaited, @Nullable Object nextPriority, @Nullable PriorityLevel nextLevel) {
    if (!tryPark(awaited, nextPriority, nextLevel)) {
      throw new IllegalStateException(
          "This computation is pinned, in a class initializer or under a native frame, and cannot"
              + " park. Wait inside blocking instead.");
    }
  }

  /** Returns false if it is pinned. */
  boolean tryPark(
      @Nullable Wait awaited, @Nullable Object nextPriority, @Nullable PriorityLevel nextLevel) {
    Object ownPriority = priority();
    PriorityLevel levelBefore = level();
    PriorityLevel runningAt = job.level;
    if (awaited != null) {
      publish(awaited);
    }
    Runnable parkEnded = runner().context.tracer().parkBegan(ownPriority, awaited);
    PortableCoroutine next = coroutine instanceof PortableCoroutine ? takeSuccessor() : null;
    setPriority(nextPriority, nextLevel);
    showAs(priority(), level());
    boolean parked = false;
    try {
      Object blocker = awaited == null ? null : awaited.blocker();
      if (next != null && coroutine instanceof PortableCoroutine own) {
        parked = own.parkInFavourOf(next, blocker);
        if (!parked) {
          runner().show(job);
        }
      } else {
        parked = Objects.requireNonNull(coroutine).park(blocker);
      }
    } finally {
      if (awaited != null) {
        setCurrentWait(null);
      }
      if (!parked) {
        setPriority(nextPriority == null ? null : ownPriority, levelBefore);
        showAs(ownPriority, runningAt);
      }
    }
    if (parked) {
      parkEnded.run();
      if (unlocked) {
        runner().unlock();
      }
    }
    return parked;
  }

  @SuppressWarnings("ReferenceEquality")
  private void showAs(Object nextPriority, PriorityLevel nextLevel) {
    if (job.priority != nextPriority || job.level != nextLevel) {
      job.priority = nextPriority;
      job.level = nextLevel;
    }
  }

  /** If a parked computation is next in the worker's batch, takes it without waking the worker. */
  private @Nullable PortableCoroutine takeSuccessor() {
    Carrier carrier = Carrier.of(runner());
    ComputationJob<?> next = carrier == null ? null : of(carrier.successor());
    if (carrier != null && next != null && next.coroutine instanceof PortableCoroutine theirs) {
      carrier.switchToSuccessor();
      return theirs;
    }
    return null;
  }

  private void publish(Wait awaited) {
    // Publish before looking. Pairs with a cancel or a stop, which sets a flag and reads the wait.
    setCurrentWait(awaited);
    if (mustUnwind()) {
      awaited.abort(cause() == Cause.TIMEOUT);
    }
    awaited.lendRank(inheritedRank());
  }

  @Override
  public boolean mustUnwind() {
    return cause() != Cause.NONE || tasks().state().isClosed();
  }

  @Override
  public Cause ownCause() {
    int seen = state;
    return (seen & CANCELLED) == 0
        ? Cause.NONE
        : (seen & TIMED_OUT) == 0 ? Cause.CANCEL : Cause.TIMEOUT;
  }

  @Override
  public Cancelled cancellation() {
    Cause cause = cause();
    return cause != Cause.NONE && (state & CANCELLED) == 0
        ? Regions.cancellation(cause)
        : new Cancelled(cancellationMessage());
  }

  private void cancelResult() {
    result.completeExceptionally(new CancellationException(cancellationMessage()));
  }

  private String cancellationMessage() {
    return (state & CANCELLED) != 0 ? "The computation was cancelled." : "The scheduler stopped.";
  }

  /** Returns the old state. Start and end share this call site, since linking one takes memory. */
  private int setBit(int bit, int unlessAnyOf) {
    int seen;
    do {
      seen = state;
    } while ((seen & unlessAnyOf) == 0 && !STATE.compareAndSet(this, seen, seen | bit));
    return seen;
  }

  @Override
  public Tasks tasks() {
    return owner.tasks();
  }

  @Override
  public boolean isFinished() {
    return (state & FINISHED) != 0;
  }

  @Override
  public boolean cancel() {
    FullStack.requireRoomToEnd();
    int seen = setBit(CANCELLED, CANCELLED | FINISHED);
    if ((seen & (CANCELLED | FINISHED)) != 0) {
      return false;
    }
    if ((seen & STARTED) == 0) {
      tasks().dispatcher().withdraw(job);
      finish(null, null);
    } else {
      deliverCancel();
    }
    return true;
  }

  @Override
  public void start(Fork.Parent scope) {
    parent = scope;
    tasks().admission().count(level());
    tasks().dispatcher().enqueue(job, Dispatcher.NOW);
    // Look after queueing. Pairs with cancelByScope, which sets the bit and looks in the queue.
    if ((state & (STARTED | BY_SCOPE)) == BY_SCOPE) {
      tasks().dispatcher().hurry(job);
    }
  }

  @Override
  public boolean cancelByScope(Cause cause) {
    int before = setBit(CANCELLED | BY_SCOPE, CANCELLED | FINISHED);
    if (before == 0) {
      // It ends on a worker, since its callbacks are user code; and at once, whatever its rank.
      tasks().dispatcher().hurry(job);
    }
    return (cause == Cause.TIMEOUT && (setBit(TIMED_OUT, FINISHED) & (TIMED_OUT | FINISHED)) == 0)
        || (before & (CANCELLED | FINISHED)) == 0;
  }

  @Override
  public boolean holdsUpDrain(long deadlineNanos) {
    return true;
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
      result.await(tasks().platform());
    }
    return result.join();
  }

  @Override
  public void forEachWaiting(BiConsumer<Job, Supplier<Waiting>> visitor) {
    Wait pending = currentWait();
    Coroutine own = coroutine;
    if (pending != null && own != null && !pending.isBlocking() && !pending.hasEnded()) {
      visitor.accept(job, () -> Waiting.of("computation", job.name(), pending, own.thread()));
    }
  }

  /** The computation as a queue and a runner see it. */
  final class Slices extends VirtualJob implements Wait.Owner {
    private Slices() {
      super(priority(), level());
    }

    private ComputationJob<T> computation() {
      return ComputationJob.this;
    }

    @Override
    public void run() {
      runSlice();
    }

    @Override
    public void makeReady(long dueNanos) {
      int inherited = inheritedRank();
      showAs(priority(), level().raisedTo(inherited));
      if (tasks().state().isClosed()) {
        // It only unwinds, and a task that holds its worker may be waiting for that.
        drop();
      } else {
        enqueue(this, inherited, dueNanos);
      }
    }

    @Override
    public void drop() {
      owner.tasks().unwinder().add(unwinder -> unwinder.execute(this, false));
    }

    @Override
    public @Nullable Thread thread() {
      Coroutine own = coroutine;
      return own != null ? own.thread() : null;
    }

    @Override
    public @Nullable String name() {
      Thread thread = thread();
      return thread == null ? null : ComputationEngine.nameOf(thread);
    }
  }
}
