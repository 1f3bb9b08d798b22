package duppy.micrometer;

import duppy.api.Scheduler;
import duppy.api.Snapshot;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The meters that one scheduler has in one registry, until they are removed. With no thread of its
 * own, it changes them when one is read.
 */
final class Binding {
  /**
   * A registry answers a name that is taken with the old meter, so a new binding looks here first.
   */
  private static final Set<Binding> ALL =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  final RecentSnapshot recent;
  private final Scheduler<?> scheduler;
  private final MeterRegistry registry;
  private volatile boolean isClosed;

  /** Guards the rest. A reader never waits for it, since a reader may hold the registry's lock. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Set<Meter.Id> own = new HashSet<>();
  private final List<Consumer<Snapshot>> followers = new ArrayList<>();
  private @Nullable Snapshot followed;

  private Binding(Scheduler<?> scheduler, MeterRegistry registry) {
    this.scheduler = scheduler;
    this.registry = registry;
    recent = new RecentSnapshot(scheduler, registry.config().clock());
  }

  /** Makes a binding, to which {@code adder} adds the meters unless the scheduler has stopped. */
  static Binding open(Scheduler<?> scheduler, MeterRegistry registry, Consumer<Binding> adder) {
    List.copyOf(ALL).stream().filter(Binding::hasStopped).forEach(Binding::close);
    Binding binding = new Binding(scheduler, registry);
    ALL.add(binding);
    binding.lock.lock();
    try {
      if (!binding.hasStopped()) {
        List<Meter> earlier = registry.getMeters();
        adder.accept(binding);
        // Those are another binding's, which has the same names and tags.
        earlier.forEach(meter -> binding.own.remove(meter.getId()));
      }
    } finally {
      binding.lock.unlock();
    }
    binding.update();
    return binding;
  }

  /** Only the adder and the followers may call this and the next two. */
  Meter add(Function<MeterRegistry, Meter> registration) {
    Meter meter = registration.apply(registry);
    own.add(meter.getId());
    return meter;
  }

  void remove(Meter meter) {
    if (own.remove(meter.getId())) {
      registry.remove(meter);
    }
  }

  /** Has {@code follower} hear of each new snapshot, so that it can add and remove meters. */
  void follow(Consumer<Snapshot> follower) {
    followers.add(follower);
  }

  /** Called before each reading. Returns whether the meters still have a scheduler to show. */
  boolean update() {
    boolean isOver = isClosed || hasStopped();
    // A registry may read a meter as it is added.
    if (!lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        if (isOver || isClosed) {
          close();
        } else {
          tellFollowers(recent.get());
        }
      } finally {
        lock.unlock();
      }
    }
    return !isOver;
  }

  @SuppressWarnings("ReferenceEquality")
  private void tellFollowers(Snapshot snapshot) {
    if (snapshot != followed) {
      followed = snapshot;
      followers.forEach(follower -> follower.accept(snapshot));
    }
  }

  private boolean hasStopped() {
    try {
      return scheduler.awaitTermination(Duration.ZERO);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  void close() {
    lock.lock();
    try {
      isClosed = true;
      own.forEach(registry::remove);
      own.clear();
    } finally {
      lock.unlock();
    }
    ALL.remove(this);
  }
}
