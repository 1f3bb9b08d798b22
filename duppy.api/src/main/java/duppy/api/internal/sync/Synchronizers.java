package duppy.api.internal.sync;

import duppy.api.Body;
import duppy.api.RunningTask;
import duppy.api.Stall;
import duppy.api.internal.cancel.PlainThread;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.cancel.Timeout;
import duppy.api.internal.computation.Computations;
import duppy.api.internal.computation.Parkable;
import duppy.api.internal.computation.Parking;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.library.HeldPermits;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Stacks;
import duppy.api.sync.Channel;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes what one scheduler has of {@code duppy.api.sync}, and describes the mutexes for dumps and
 * stalls.
 */
public final class Synchronizers implements Housekeeping {
  private static final int MOST_DESCRIBED = 1_000;
  private static final int MOST_WAITERS_DESCRIBED = 10;

  private record Cycle(List<WaitForGraph.Edge> edges, long sinceNanos) {}

  private final Parking parking;
  private final Computations computations;

  private final Runnable onBandServed;
  private final long stallAfterNanos;
  private final Consumer<Stall<Object>> onStall;
  private final WaitForGraph graph = new WaitForGraph(this::noteCycle);
  private final AtomicLong made = new AtomicLong();
  private final Set<InheritingMutex> mutexes =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** The cycles that are too young to report. A timeout or a cancel may yet break them. */
  private final Queue<Cycle> cycles = new ConcurrentLinkedQueue<>();

  /** {@code onStall} is called on the event thread, and {@code onBandServed} by any permits. */
  public Synchronizers(
      Parking parking,
      Computations computations,
      Runnable onBandServed,
      long stallAfterNanos,
      Consumer<Stall<Object>> onStall) {
    this.parking = parking;
    this.computations = computations;
    this.onBandServed = onBandServed;

    this.stallAfterNanos = stallAfterNanos;
    this.onStall = onStall;
  }

  public Permits newPermits(int count) {
    return new RankedPermits(parking, onBandServed, count);
  }

  public HeldPermits newHeldPermits(int count) {
    return new BlockingPermits(new RankedPermits(parking, onBandServed, count));
  }

  public <T> Channel<T> newChannel(int capacity) {
    return new RankedChannel<>(parking, capacity);
  }

  public Serial newSerial(Object priority) {
    return new SerialExecutor(parking.tasks(), priority);
  }

  public <P, T extends @Nullable Object> T runScope(Scope.Owner<P, T> body) throws Exception {
    return ForkScope.<P, T>run(parking, computations, body);
  }

  public <T extends @Nullable Object, X extends Exception> T withTimeout(
      Duration timeout, Body<T, X> body) throws X, TimeoutException {
    FullStack.requireRoom();
    Parkable caller = Parkable.ofCaller();
    Regions regions = parking.regionsOf(caller);
    try {
      int urgency = caller == null ? 0 : caller.level().urgency;
      return Timeout.<T, X>run(regions, parking.waits(), urgency, timeout, body);
    } finally {
      PlainThread.forgetIfIdle(regions);
    }
  }

  public Mutex newMutex() {
    InheritingMutex mutex = new InheritingMutex(parking, graph, made.incrementAndGet());
    // A starved ranked thread that was next in line for the set would hold up every other caller.
    try (var _ = VirtualThreads.pin()) {
      mutexes.add(mutex);
    }
    return mutex;
  }

  /** Returns a line for each mutex that is held, the oldest first. */
  public List<String> describeMutexes() {
    InheritingMutex[] all;
    try (var _ = VirtualThreads.pin()) {
      all = mutexes.toArray(new InheritingMutex[0]);
    }
    return Stream.of(all)
        .filter(mutex -> mutex.state.get() != null)
        .sorted(Comparator.comparingLong(mutex -> mutex.number))
        .limit(MOST_DESCRIBED)
        .map(this::describe)
        .toList();
  }

  private String describe(InheritingMutex mutex) {
    WaitForGraph.Standing standing = graph.standingOf(mutex);
    Thread thread = mutex.holderThread;
    Object priority = standing.holder() instanceof Parkable parkable ? parkable.priority() : null;
    List<Waiter> waiters = standing.waiters();
    return mutex
        + " is held by "
        + (thread != null ? describe(priority, thread) : describe(priority) + "its next holder")
        + waiters.stream()
            .limit(MOST_WAITERS_DESCRIBED)
            .map(waiter -> "; wanted by " + describe(waiter.priority, waiter.thread))
            .collect(Collectors.joining())
        + (waiters.size() > MOST_WAITERS_DESCRIBED
            ? "; and by " + (waiters.size() - MOST_WAITERS_DESCRIBED) + " more"
            : "");
  }

  private static String describe(@Nullable Object priority, Thread thread) {
    return describe(priority) + thread.getName() + Stacks.whereWaiting(thread);
  }

  private static String describe(@Nullable Object priority) {
    return priority == null ? "" : priority + " ";
  }

  private void noteCycle(List<WaitForGraph.Edge> edges) {
    cycles.add(new Cycle(edges, parking.platform().nowNanos()));
    parking.tasks().shared().waker().ensureNotIdle();
  }

  @Override
  public void keep(long nowNanos) {
    for (Cycle cycle = cycles.peek();
        cycle != null && nowNanos - cycle.sinceNanos >= stallAfterNanos;
        cycle = cycles.peek()) {
      cycles.remove();
      if (cycle.edges.stream().noneMatch(edge -> edge.waiter().wait.hasEnded())) {
        report(cycle.edges, Duration.ofNanos(nowNanos - cycle.sinceNanos));
      }
    }
  }

  @Override
  public boolean isPending() {
    return !cycles.isEmpty();
  }

  /** A thread outside the scheduler has no priority, and so is listed under another member's. */
  private void report(List<WaitForGraph.Edge> edges, Duration age) {
    Object anyPriority =
        edges.stream()
            .map(edge -> edge.waiter().priority)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (anyPriority == null) {
      return;
    }
    List<RunningTask<Object>> members = new ArrayList<>();
    InheritingMutex held = edges.getLast().mutex();
    for (WaitForGraph.Edge edge : edges) {
      Waiter waiter = edge.waiter();
      members.add(
          new RunningTask<>(
              Objects.requireNonNullElse(waiter.priority, anyPriority),
              "%s, in a cycle of mutexes, holds %s and waits for %s"
                  .formatted(waiter.thread.getName(), held, edge.mutex()),
              age,
              List.of(Stacks.of(waiter.thread))));
      held = edge.mutex();
    }
    onStall.accept(new Stall<>(Stall.Kind.DEADLOCK, age, members));
  }
}
