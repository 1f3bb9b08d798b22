package duppy.api.internal.ivar;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.SystemPlatform;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Nanos;
import duppy.api.ivar.IVar;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one implementation of {@link IVar}, with the extra operations that the engine needs.
 *
 * @param <T> the value's type
 */
public final class Cell<T extends @Nullable Object> extends CellState implements IVar<T> {
  private static final ThreadLocal<@Nullable Consumer<IVar<?>>> OUTSIDE_WAITER =
      new ThreadLocal<>();

  private final Executor executor;
  private final boolean writable;

  private Cell(Executor executor, boolean writable) {
    this.executor = Objects.requireNonNull(executor, "executor");
    this.writable = writable;
  }

  private Cell(Executor executor, Object outcome) {
    super(outcome);
    this.executor = executor;
    this.writable = false;
  }

  /** Returns a pending cell that anyone may fill. */
  public static <T extends @Nullable Object> Cell<T> writable(Executor executor) {
    return new Cell<>(executor, true);
  }

  /** Returns a pending cell that refuses {@link #fill} and {@link #fail}. */
  public static <T extends @Nullable Object> Cell<T> readOnly(Executor executor) {
    return new Cell<>(executor, false);
  }

  /** Returns a cell that has a value and no executor. */
  public static <T extends @Nullable Object> Cell<T> ofValue(T value) {
    return new Cell<>(Delivery.INHERITED, Outcomes.ofValue(value));
  }

  /** Returns a cell that has a failure and no executor. */
  public static <T extends @Nullable Object> Cell<T> ofFailure(Throwable failure) {
    return new Cell<>(Delivery.INHERITED, Outcomes.ofFailure(failure));
  }

  /**
   * Sets the value, unless the cell is done. It never throws, but may run callbacks in place, so
   * call it only where user code may run.
   */
  public void complete(T value) {
    settle(Outcomes.ofValue(value));
  }

  /** Does for a failure what {@link #complete} does for a value. */
  public void completeExceptionally(Throwable failure) {
    settle(Outcomes.ofFailure(failure));
  }

  /**
   * Has the filling thread run {@code release} before it hands over any callback, or runs it now if
   * the cell is done. It must be quick, and run no user code.
   */
  public Subscription subscribe(Runnable release) {
    Subscription waiter = new Subscription(this, release);
    if (enlist(waiter) != null) {
      release.run();
    }
    return waiter;
  }

  @Override
  public void fill(T value) {
    FullStack.requireRoomToEnd();
    if (!writable || !settle(Outcomes.ofValue(value))) {
      throw new IllegalStateException(refusal());
    }
  }

  @Override
  public void fail(Throwable failure) {
    FullStack.requireRoomToEnd();
    Object outcome = Outcomes.ofFailure(failure);
    if (!writable || !settle(outcome)) {
      throw new IllegalStateException(refusal(), failure);
    }
  }

  private String refusal() {
    return writable
        ? "This IVar is already done and cannot be written twice. To race several writers, give"
            + " each its own cell and use IVar.firstOf."
        : "This IVar is read-only. Only a cell made by IVar.on can be filled or failed.";
  }

  @Override
  public boolean isDone() {
    return outcome() != null;
  }

  @Override
  public T join() {
    Object outcome;
    while ((outcome = outcome()) == null) {
      if (Trampoline.current().runOnePostponed()) {
        continue;
      }
      if (RunQueue.runsOnThisThread()) {
        throw new IllegalStateException(
            "join() on a pending IVar would stop the Schedule that runs on this thread. Use bind,"
                + " or return the cell from the program given to Schedule.run.");
      }
      await(null);
    }
    Throwable failure = Outcomes.failure(outcome);
    if (failure != null) {
      throw Outcomes.forJoin(failure);
    }
    return Outcomes.<T>value(outcome);
  }

  /**
   * Returns once this is done. A job waits as its scheduler allows. Any other thread blocks, on
   * {@code platform} if that is given.
   */
  public void await(@Nullable Platform platform) {
    Runner runner = Runner.current();
    Consumer<IVar<?>> waiter =
        runner != null && runner.isInJob() ? runner.context.cellWaiter() : OUTSIDE_WAITER.get();
    if (waiter != null) {
      waiter.accept(this);
      return;
    }
    Platform chosen =
        platform != null
            ? platform
            : runner != null ? runner.context.platform() : SystemPlatform.forOutsiders();
    Thread caller = Thread.currentThread();
    Subscription subscription = subscribe(() -> chosen.unpark(caller));
    try {
      chosen.blockUntil(Nanos.NEVER, this::isDone);
    } finally {
      subscription.cancel();
    }
  }

  /** Has the calling thread wait through {@code waiter}, so that a timeout can end that. */
  public static void divertOutsideWaits(@Nullable Consumer<IVar<?>> waiter) {
    if (waiter == null) {
      OUTSIDE_WAITER.remove();
    } else {
      OUTSIDE_WAITER.set(waiter);
    }
  }

  @Override
  public void addCallback(Consumer<? super T> onValue) {
    addCallback(onValue, _ -> {});
  }

  @Override
  public void addCallback(Consumer<? super T> onValue, Consumer<? super Throwable> onFailure) {
    Objects.requireNonNull(onValue, "onValue");
    Objects.requireNonNull(onFailure, "onFailure");
    attach(new Callback<T>(executor, onValue, onFailure));
  }

  @Override
  public <U extends @Nullable Object> IVar<U> map(Function<? super T, ? extends U> function) {
    return this.<U>derive(Transform.Kind.MAP, function);
  }

  @Override
  public <U extends @Nullable Object> IVar<U> bind(
      Function<? super T, ? extends IVar<? extends U>> function) {
    return this.<U>derive(Transform.Kind.BIND, function);
  }

  @Override
  public IVar<T> recover(Function<? super Throwable, ? extends IVar<? extends T>> function) {
    return this.<T>derive(Transform.Kind.RECOVER, function);
  }

  @Override
  public CompletionStage<T> toCompletionStage() {
    return Stages.toStage(this);
  }

  @Override
  public String toString() {
    // The value is left out: this text goes into dumps, where no user code may run.
    Object outcome = outcome();
    String state =
        outcome == null ? "pending" : Outcomes.failure(outcome) == null ? "full" : "failed";
    return "IVar@" + Integer.toHexString(hashCode()) + "[" + state + "]";
  }

  Executor executor() {
    return executor;
  }

  @Override
  void wake(Waiter oldest, Object outcome) {
    Delivery.dispatch(oldest, outcome, executor);
  }

  private <U extends @Nullable Object> Cell<U> derive(
      Transform.Kind kind, Function<?, ?> function) {
    Objects.requireNonNull(function, "function");
    Object outcome = outcome();
    if (outcome != null) {
      Trampoline trampoline = Trampoline.current();
      if (trampoline.tryEnter()) {
        try {
          return this.<U>asResult(kind.apply(function, outcome));
        } finally {
          trampoline.leave();
        }
      }
    }
    Cell<U> result = Cell.<U>readOnly(executor);
    attach(new Transform(kind, function, result));
    return result;
  }

  /** Turns a transform's result, a cell or an outcome, into a read-only cell on this executor. */
  @SuppressWarnings("unchecked") // A read-only cell of a subtype of U is a cell of U.
  private <U extends @Nullable Object> Cell<U> asResult(Object next) {
    if (!(next instanceof Cell<?> cell)) {
      return new Cell<>(executor, next);
    }
    Executor wanted = Delivery.executorOr(executor, cell.executor);
    if (!cell.writable && cell.executor.equals(wanted)) {
      return (Cell<U>) cell;
    }
    Object outcome = cell.outcome();
    if (outcome != null) {
      return new Cell<>(wanted, outcome);
    }
    Cell<U> result = Cell.<U>readOnly(wanted);
    result.follow(cell);
    return result;
  }

  /** Adds a waiter, or fires it in place if the cell is done. */
  private void attach(Waiter waiter) {
    Object outcome = enlist(waiter);
    if (outcome == null) {
      return;
    }
    Trampoline trampoline = Trampoline.current();
    if (!trampoline.tryEnter()) {
      trampoline.postpone(() -> waiter.fire(outcome));
      return;
    }
    try {
      waiter.fire(outcome);
    } finally {
      trampoline.leave();
    }
  }
}
