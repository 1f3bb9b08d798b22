package duppy.api.internal.engine;

import duppy.api.Classifier;
import duppy.api.Execution;
import duppy.api.Pool;
import duppy.api.RunningTask;
import duppy.api.Stall;
import duppy.api.Wrapper;
import duppy.api.internal.monitor.Running;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the builder was told. The engine carries priorities as plain objects; they all came in as
 * {@code P}, and here they become {@code P} again on their way to the user's functions.
 */
public record Settings<P>(
    Pool<P> pool,
    String poolName,
    List<Predicate<Object>> workers,
    boolean runsThreadedInPlace,
    ToIntFunction<? super P> ranker,
    Classifier<? super P> classifier,
    @Nullable Wrapper<? super P> wrapper,
    int maxBlocking,
    int maxPending,
    long growAfterNanos,
    long stallAfterNanos,
    boolean samplesLateness,
    BiConsumer<? super P, ? super Throwable> errorHandler,
    Consumer<? super Throwable> fatalHandler,
    Consumer<? super Stall<P>> stallHandler,
    @Nullable Consumer<? super String> log,
    ClassLoader classLoader) {

  @SuppressWarnings("unchecked")
  static <P> List<Predicate<Object>> workersOf(Pool<P> pool) {
    return List.copyOf(pool.workers()).stream().map(each -> (Predicate<Object>) each).toList();
  }

  public int rank(Object priority) {
    return ranker.applyAsInt(typed(Objects.requireNonNull(priority, "priority")));
  }

  public Execution classify(Object priority) {
    Execution execution = classifier.classify(typed(priority));
    if (execution == null) {
      throw new IllegalArgumentException("The classifier gave no class for " + priority + ".");
    }
    return execution;
  }

  public boolean hasWrapper() {
    return wrapper != null;
  }

  public <T extends @Nullable Object> Callable<T> wrap(Object priority, Callable<T> body) {
    Objects.requireNonNull(body, "body");
    return wrapper == null
        ? body
        : Objects.requireNonNull(wrapper.wrap(typed(priority), body), "The wrapper returned null.");
  }

  public Callable<?> wrapRunnable(Object priority, Runnable body) {
    return wrap(priority, Executors.callable(body));
  }

  /** Only a final class is taken at its word: a mock hears of calls that it does not override. */
  boolean poolHasHooks() {
    return !Modifier.isFinal(pool.getClass().getModifiers())
        || Arrays.stream(pool.getClass().getMethods())
            .filter(method -> method.getName().equals("enter") || method.getName().equals("leave"))
            .anyMatch(method -> method.getDeclaringClass() != Pool.class);
  }

  public void enter(Object priority, int rank) {
    pool.enter(typed(priority), rank);
  }

  public void leave(Object priority) {
    pool.leave(typed(priority));
  }

  public boolean shouldGrow(int workers) {
    return pool.shouldGrow(workers);
  }

  void onError(Object priority, Throwable failure) {
    errorHandler.accept(typed(priority), failure);
  }

  void onFatal(Throwable cause) {
    fatalHandler.accept(cause);
  }

  public void onStall(Stall.Kind kind, Duration duration, List<Running> holders) {
    stallHandler.accept(new Stall<>(kind, duration, describe(holders)));
  }

  List<RunningTask<P>> describe(List<Running> tasks) {
    return tasks.stream().map(task -> task.describe(typed(task.priority()))).toList();
  }

  @SuppressWarnings("unchecked")
  private P typed(Object priority) {
    return (P) priority;
  }
}
