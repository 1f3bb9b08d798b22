package duppy.api.internal.computation;

import duppy.api.Cancelled;
import duppy.api.Event;
import duppy.api.internal.admission.Abortable;
import duppy.api.internal.cancel.Cancellable;
import duppy.api.internal.cancel.Cause;
import duppy.api.internal.cancel.PlainThread;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.PriorityLevel;
import duppy.api.internal.queue.ThreadJob;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.task.Tasks;
import duppy.api.internal.wait.Wait;
import duppy.api.internal.wait.Waits;
import duppy.api.ivar.IVar;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ways to wait. Each parks its caller, or inside {@code blocking} blocks the thread. */
public record Parking(
    Platform platform, RunState state, Tasks tasks, Waits waits, Attachments attachments) {
  private static final Duration PAUSE_AFTER_STOP = Duration.ofNanos(100_000);

  public boolean inComputation() {
    ComputationJob<?> computation = ComputationJob.unfinishedCaller();
    return computation != null && computation.owner.tasks().state().equals(state);
  }

  /** Returns the priority of the calling code, if this scheduler runs it or it has a ticket. */
  public Optional<Object> currentPriority() {
    Attachment inside = attachments.ofCaller();
    if (inside != null) {
      return Optional.of(inside.priority);
    }
    Runner runner = Runner.current(state);
    Job job = runner == null ? null : runner.running();
    Parkable caller = runner == null ? null : Parkable.ofCaller();
    if (caller != null) {
      return caller.isFinished() ? Optional.empty() : Optional.of(caller.priority());
    }
    return job == null ? Optional.empty() : Optional.of(job.priority);
  }

  /** Returns the rank of the calling code, or {@code none}. */
  public int currentRank(int none) {
    Attachment inside = attachments.ofCaller();
    Runner runner = Runner.current(state);
    Job job = runner == null ? null : runner.running();
    return inside != null ? inside.level.rank : job != null ? job.level.rank : none;
  }

  /** Without a priority, the caller keeps its own. */
  public List<Event> await(@Nullable Object priority, Event... events) {
    return await(parker(), priority, events);
  }

  /** As a wait for a permit does, this blocks a Threaded task, and an interrupt ends that. */
  public List<Event> awaitOthers(Event... events) {
    return await(parkerOrOutsider(true), null, events);
  }

  private List<Event> await(@Nullable Parkable caller, @Nullable Object priority, Event[] events) {
    PriorityLevel level = priority != null ? tasks.levelOf(priority) : ownLevel(caller);
    Wait wait = newWait(caller, level);
    try {
      wait.on(events, level == null ? null : level.partition);
      waitOut(caller, wait, priority, level);
      return wait.occurred();
    } finally {
      wait.close();
    }
  }

  /** Returns whether the resumer came before the timeout. */
  public boolean suspend(Object priority, long timeoutNanos, Consumer<Runnable> register) {
    Parkable caller = parker();
    PriorityLevel level = tasks.levelOf(priority);
    Wait wait = newWait(caller, level);
    try {
      long now = timeoutNanos == Nanos.NEVER ? 0 : platform.nowNanos();
      register.accept(() -> {
        FullStack.requireRoomToEnd();
        wait.resume();
      });
      wait.until(Nanos.after(now, timeoutNanos), now);
      waitOut(caller, wait, priority, level);
      return wait.wasResumed();
    } finally {
      wait.close();
    }
  }

  /** Without a priority, the caller keeps its own. */
  public void reschedule(@Nullable Object priority) {
    Parkable caller = Parkable.ofCaller();
    try {
      if (!hasOutlivedStop(caller) && asParker(caller) != null) {
        Objects.requireNonNull(caller).park(null, priority, levelOf(priority));
        if (caller.mustUnwind()) {
          throw caller.cancellation();
        }
        return;
      }
      var _ = levelOf(priority);
    } catch (Cancelled cancelled) {
      if (!hasOutlivedStop(caller)) {
        throw cancelled;
      }
    }
    if (hasOutlivedStop(caller)) {
      leaveJdkCarrier();
    }
  }

  /**
   * Threads that only yield keep a JDK carrier to themselves, since it serves its own queue first.
   */
  private static void leaveJdkCarrier() {
    try {
      Thread.sleep(PAUSE_AFTER_STOP);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Returns whether the caller is a thread that outlives a stop, and nothing else has cancelled it.
   */
  public boolean isEndedByStopAlone() {
    Cancellable caller = cancellableCaller();
    return state.isClosed()
        && !(caller instanceof ComputationJob<?>)
        && (caller == null || caller.cause() == Cause.NONE)
        && !Thread.currentThread().isInterrupted();
  }

  /** Returns whether it is a ranked thread that nothing but a stop has cancelled. */
  private static boolean hasOutlivedStop(@Nullable Parkable caller) {
    return caller != null
        && caller.tasks().state().isClosed()
        && !(caller instanceof ComputationJob<?>)
        && caller.cause() == Cause.NONE
        && !Thread.currentThread().isInterrupted();
  }

  /**
   * Returns what to park, or null if the caller is to block.
   *
   * @throws IllegalStateException if it may do neither
   * @throws Cancelled if it may no longer wait
   */
  @Nullable Parkable parker() {
    return asParker(Parkable.ofCaller());
  }

  private @Nullable Parkable asParker(@Nullable Parkable caller) {
    FullStack.requireRoom();
    boolean blocking = Sections.isBlocking(caller);
    if (caller == null || caller.isFinished()) {
      if (!blocking) {
        throw cannotWait();
      }
    } else if (caller.mustUnwind()) {
      throw caller.cancellation();
    } else if (!blocking && !caller.tasks().state().equals(state)) {
      String kind = caller instanceof ComputationJob<?> ? "computation" : "ranked thread";
      throw new IllegalStateException(
          "This " + kind + " belongs to another scheduler. Park on that one, or use blocking.");
    }
    if (blocking) {
      if (state.isClosed()) {
        throw stopped();
      }
      return null;
    }
    return caller;
  }

  /**
   * As {@link #parker}, but a thread outside any scheduler may block without {@code blocking}. So
   * may a Threaded task, if it waits {@code forOthers} and not for work of its own, which might
   * need its slot.
   */
  public @Nullable Parkable parkerOrOutsider(boolean forOthers) {
    Parkable caller = Parkable.ofCaller();
    Runner runner = caller == null ? Runner.current() : null;
    if (caller != null
        || (runner != null && runner.isInJob() && !(forOthers && Sections.blocksForOthers(null)))) {
      return asParker(caller);
    }
    FullStack.requireRoom();
    if (state.isClosed()) {
      throw stopped();
    }
    return null;
  }

  /**
   * For a call that may wait, before it looks whether it has to. It throws what the wait would, so
   * that load decides neither whether the call is allowed nor whether a cancel is seen.
   */
  public void beforeWait() {
    beforeWait(Parkable.ofCaller());
  }

  /** As {@link #beforeWait()}, given {@link Parkable#ofCaller}. */
  public void beforeWait(@Nullable Parkable caller) {
    FullStack.requireRoom();
    if (caller == null || caller.isFinished()) {
      Runner runner = Runner.current();
      if (runner != null && runner.isInJob() && !Sections.blocksForOthers(caller)) {
        throw cannotWait();
      }
      PlainThread plain = PlainThread.current();
      Cause cause = plain == null ? Cause.NONE : plain.cause();
      if (cause != Cause.NONE) {
        throw Regions.cancellation(cause);
      }
      if (Thread.currentThread().isInterrupted() && isInterruptible(caller)) {
        throw interrupted();
      }
    } else if (caller instanceof ComputationJob<?>
        ? caller.mustUnwind()
        : caller.cause() != Cause.NONE) {
      // A ranked thread outlives a stop, and may go on taking what is there.
      throw caller.cancellation();
    }
  }

  public Wait newWait(@Nullable Parkable parker) {
    return newWait(parker, ownLevel(parker));
  }

  private Wait newWait(@Nullable Parkable parker, @Nullable PriorityLevel level) {
    return parker != null
        ? parker.newWait(waits, Objects.requireNonNull(level))
        : waits.blockingCaller();
  }

  /** Waits at the caller's own priority. */
  public void waitOut(@Nullable Parkable parker, Wait wait) {
    waitOut(parker, wait, null, null);
  }

  private void waitOut(
      @Nullable Parkable parker,
      Wait wait,
      @Nullable Object priority,
      @Nullable PriorityLevel level) {
    if (parker == null) {
      block(wait);
      return;
    }
    parker.park(wait, priority, level);
    // A cancel that came after the event still wins: no later step may start.
    if (wait.wasAborted() || parker.mustUnwind()) {
      throw parker.cancellation();
    }
  }

  /** Waits for work that nothing can abandon, even after a cancel or a stop. */
  public void outlast(@Nullable Parkable parker, Wait wait) {
    if (parker != null) {
      parker.park(wait, null, null);
    } else {
      blockUntilEnd(cancellableCaller(), wait, () -> false);
    }
    goOnDespiteCancel();
  }

  /**
   * For a caller that goes on after a wait, whatever came meanwhile. A timeout that found it in the
   * wait has not interrupted it.
   */
  public static void goOnDespiteCancel() {
    Cancellable caller = cancellableCaller();
    if (caller != null && caller.cause() == Cause.TIMEOUT) {
      caller.deliverCancel();
    }
  }

  /**
   * Returns the regions of the caller, which must pass them to {@link PlainThread#forgetIfIdle}.
   */
  public Regions regionsOf(@Nullable Parkable caller) {
    return caller != null && !caller.isFinished()
        ? caller.openRegions()
        : PlainThread.regionsOfCaller(this::blockUntilFilled);
  }

  /** How a job waits for a cell. */
  public void awaitCell(IVar<?> cell) {
    if (Sections.blocksForOthers(Parkable.ofCaller())) {
      blockUntilFilled(cell);
    } else {
      await(null, Event.filled(cell));
    }
  }

  private void blockUntilFilled(IVar<?> cell) {
    Sections.blocking(() -> await(null, Event.filled(cell)));
  }

  static @Nullable Cancellable cancellableCaller() {
    Parkable caller = Parkable.ofCaller();
    return caller != null && !caller.isFinished() ? caller : PlainThread.current();
  }

  private void block(Wait wait) {
    Cancellable caller = cancellableCaller();
    Parkable parkable = Parkable.ofCaller();
    // The flag is cleared while it blocks, and a shield may fall later.
    AtomicBoolean interrupted = new AtomicBoolean();
    blockUntilEnd(
        caller,
        wait,
        () -> {
          interrupted.compareAndSet(false, Thread.currentThread().isInterrupted());
          return interrupted.get() && isInterruptible(parkable);
        });
    if (caller instanceof ComputationJob<?> own && (wait.wasAborted() || own.mustUnwind())) {
      throw own.cancellation();
    }
    Cause cause = caller == null ? Cause.NONE : caller.cause();
    if (cause != Cause.NONE) {
      throw Regions.cancellation(cause);
    }
    if (wait.wasAborted()) {
      throw Thread.currentThread().isInterrupted() && !state.isClosed() ? interrupted() : stopped();
    }
  }

  /** A thread that cannot park follows the rule of a ranked thread. */
  private static boolean isInterruptible(@Nullable Parkable caller) {
    PlainThread plain = PlainThread.current();
    return caller == null
        && !Sections.isBlocking(null)
        && (plain == null || !plain.regions().isShielded());
  }

  private void blockUntilEnd(@Nullable Cancellable caller, Wait wait, BooleanSupplier givesUp) {
    Abortable blocked = wait::abort;
    tasks.admission().register(blocked);
    // On the threads pool, what it waits for may need another body to run.
    Runner runner = Runner.current(state);
    // A ranked thread leaves the hooks as it leaves its carrier.
    boolean unlocked =
        runner != null
            && !(runner.running() instanceof ThreadJob)
            && !wait.hasEnded()
            && runner.unlock();
    try {
      // Publish before looking. Pairs with a cancel, which sets a flag and then reads the wait.
      if (caller != null) {
        caller.setCurrentWait(wait);
      }
      if (state.isClosed()
          || (caller instanceof Parkable own
              ? own.mustUnwind()
              : caller != null && caller.cause() != Cause.NONE)) {
        wait.abort();
      }
      wait.block(givesUp);
    } finally {
      if (caller != null) {
        caller.setCurrentWait(null);
      }
      tasks.admission().deregister(blocked, null);
      if (runner != null && unlocked) {
        runner.relock();
      }
    }
  }

  private @Nullable PriorityLevel levelOf(@Nullable Object priority) {
    return priority == null ? null : tasks.levelOf(priority);
  }

  private static @Nullable PriorityLevel ownLevel(@Nullable Parkable parker) {
    return parker == null ? null : parker.level();
  }

  private static IllegalStateException cannotWait() {
    return new IllegalStateException(
        "Only a computation can park, or a ranked thread. Start one with run, spawn or threadFactory, or wait inside blocking.");
  }

  private static Cancelled interrupted() {
    return new Cancelled("The thread was interrupted.");
  }

  /** The refusal has it reported, since a task that would have found no need to wait goes on. */
  private Cancelled stopped() {
    Cancelled cancelled = new Cancelled("The scheduler stopped.");
    if (!Sections.isBlocking(Parkable.ofCaller())) {
      cancelled.addSuppressed(state.refusal());
    }
    return cancelled;
  }
}
