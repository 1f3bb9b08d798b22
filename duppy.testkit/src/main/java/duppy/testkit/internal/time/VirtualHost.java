package duppy.testkit.internal.time;

import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Host;
import duppy.api.internal.thread.SystemHost;
import duppy.api.spi.PollerProvider;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A machine on which only the holder of a baton runs. The holder gives it up when it parks, ends or
 * is between jobs, and picks the next holder itself, so a lone worker goes through its timers with
 * no thread switch. Between the test's calls the driver has it.
 */
final class VirtualHost implements Host {
  private final ReentrantLock lock = new ReentrantLock();
  private final Actor driver = new Actor(lock.newCondition());
  private final Casting casting;
  private final Verdicts verdicts;
  private Actor holder = driver;
  private boolean deadlocked;
  private @Nullable Core core;

  /** Counts the driver's turns, for the guard. */
  private long driverTurns;

  /** Once set there is no baton, and the threads wind down by themselves. */
  private volatile boolean abandoned;

  VirtualHost(long seed, Verdicts verdicts) {
    this.verdicts = verdicts;
    casting = new Casting(driver, seed);
  }

  /** Comes before any other use. */
  void attach(Core engine) {
    core = engine;
  }

  @Override
  public long nowNanos() {
    return casting.nowNanos();
  }

  @Override
  public boolean isRealTime() {
    return false;
  }

  @Override
  public void start(Thread thread, Role role) {
    // A test that forgets to close its scheduler must not keep the JVM alive.
    thread.setDaemon(true);
    lock.lock();
    try {
      thread.start();
      Actor actor = new Actor(lock.newCondition());
      actor.sleeper = thread;
      casting.add(actor, role == Role.EVENTS);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void threadBegan() {
    lock.lock();
    try {
      awaitBaton(Objects.requireNonNull(casting.sleepingAs(Thread.currentThread())));
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void threadEnded() {
    lock.lock();
    try {
      if (!abandoned) {
        casting.remove(holder);
        passBaton();
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void betweenJobs() {
    if (!abandoned) {
      rest(nowNanos(), false);
    }
  }

  @Override
  public void park(long deadlineNanos, Pause why) {
    if (abandoned && isInside()) {
      LockSupport.parkNanos(this, 10 * Nanos.MILLI);
    } else {
      rest(deadlineNanos, why == Pause.BLOCKED);
    }
  }

  /** For the driver: returns at {@code timeNanos}, once nobody else can run. */
  void runUntil(long timeNanos) {
    rest(timeNanos, false);
  }

  @Override
  public void unpark(Thread thread) {
    lock.lock();
    try {
      // A thread that is not asleep runs for the holder, or is gone: an early return does no harm.
      Objects.requireNonNullElse(casting.sleepingAs(thread), holder).awake = true;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Optional<PollerProvider> pollers() {
    throw new IllegalStateException(
        "A channel cannot be waited for in virtual time. Use a MemoryTransport, or a real"
            + " scheduler.");
  }

  /** Returns whether the caller is one of the scheduler's threads or computations. */
  boolean isInside() {
    return core().seatOfCaller() != null;
  }

  /** Makes the calling thread's {@code IVar.join} drive this host, until the scheduler ends. */
  void adoptCaller() {
    SystemHost.divertCaller(
        () -> abandoned || core().lifecycle.isTerminated() ? Optional.empty() : Optional.of(this));
  }

  /** Returns a value that changes whenever the driver's call gets nearer to its end. */
  long progress() {
    lock.lock();
    try {
      return driverTurns + (driver.deadlineNanos == Nanos.NEVER ? 0 : nowNanos());
    } finally {
      lock.unlock();
    }
  }

  boolean isDriven() {
    lock.lock();
    try {
      return !holder.equals(driver);
    } finally {
      lock.unlock();
    }
  }

  boolean isAbandoned() {
    return abandoned;
  }

  void abandon() {
    lock.lock();
    try {
      abandoned = true;
      casting.all().forEach(actor -> actor.handedBaton.signal());
    } finally {
      lock.unlock();
    }
  }

  private void rest(long deadlineNanos, boolean blocked) {
    boolean outside = !isInside();
    boolean isDriver;
    boolean hopeless = false;
    lock.lock();
    try {
      Actor actor = outside ? claimDriver() : holder;
      isDriver = actor.equals(driver);
      if (!abandoned) {
        sleep(actor, deadlineNanos, blocked);
      }
      if (isDriver) {
        driverTurns++;
        hopeless = deadlocked;
        deadlocked = false;
      }
    } finally {
      lock.unlock();
    }
    if (outside || (isDriver && !abandoned)) {
      verdicts.throwIfStuck();
    }
    if (hopeless) {
      throw verdicts.deadlock(core());
    }
  }

  private Actor claimDriver() {
    if (!abandoned && !holder.equals(driver)) {
      throw new IllegalStateException(
          "Another thread is driving this virtual scheduler. Wait on it from one outside thread at"
              + " a time, and start other threads with Scheduler.thread.");
    }
    adoptCaller();
    return driver;
  }

  private void sleep(Actor actor, long deadlineNanos, boolean blocked) {
    actor.sleeper = Thread.currentThread();
    actor.deadlineNanos = deadlineNanos;
    actor.blocked = blocked;
    passBaton();
    awaitBaton(actor);
    actor.blocked = false;
  }

  private void passBaton() {
    Actor next = casting.next(core());
    deadlocked = next == null;
    holder = next != null ? next : driver;
    holder.handedBaton.signal();
  }

  private void awaitBaton(Actor actor) {
    while (!holder.equals(actor) && !abandoned) {
      actor.handedBaton.awaitUninterruptibly();
    }
    actor.awake = false;
  }

  private Core core() {
    return Objects.requireNonNull(core);
  }
}
