package duppy.testkit.internal.time;

import duppy.api.internal.engine.Engine;
import duppy.api.internal.engine.EngineView;
import duppy.api.internal.library.PollerProvider;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.SystemPlatform;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.Nanos;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A machine on which one thread runs at a time. That thread stops when it parks, ends or is between
 * jobs, and picks the next one itself, so a lone worker goes through its timers with no thread
 * switch. Between the test's calls, the test's thread, called the driver, is the one that runs.
 */
final class VirtualPlatform implements Platform {
  private final ReentrantLock lock = new ReentrantLock();
  private final SimulatedThread driver = new SimulatedThread(lock.newCondition());
  private final ThreadPicker picker;
  private final TestFailures failures;
  private SimulatedThread running = driver;
  private boolean deadlocked;
  private @Nullable Engine<?> engine;

  /** For the hang detector. */
  private long driverWakeUps;

  /** Once set there is no such right, and the threads wind down by themselves. */
  private volatile boolean abandoned;

  VirtualPlatform(long seed, TestFailures failures) {
    this.failures = failures;
    picker = new ThreadPicker(driver, seed);
  }

  /** Comes before any other use. */
  void attach(Engine<?> built) {
    engine = built;
  }

  @Override
  public long nowNanos() {
    return picker.nowNanos();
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
      SimulatedThread simulated = new SimulatedThread(lock.newCondition());
      simulated.sleeper = thread;
      picker.add(simulated, role == Role.EVENTS);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void threadBegan() {
    lock.lock();
    try {
      awaitChoice(Objects.requireNonNull(picker.sleepingAs(Thread.currentThread())));
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void threadEnded() {
    lock.lock();
    try {
      if (!abandoned) {
        picker.remove(running);
        chooseNext();
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void betweenJobs() {
    if (!abandoned) {
      rest(nowNanos(), Pause.IDLE);
    }
  }

  @Override
  public void park(long deadlineNanos, Pause why) {
    if (abandoned && isInside()) {
      LockSupport.parkNanos(this, 10 * Nanos.MILLI);
    } else {
      rest(deadlineNanos, why);
    }
  }

  /** For the driver: returns at {@code timeNanos}, once nobody else can run. */
  void runUntil(long timeNanos) {
    rest(timeNanos, Pause.IDLE);
  }

  @Override
  public void unpark(Thread thread) {
    lock.lock();
    try {
      // A thread that is not asleep runs for the chosen one, or is gone: an early return does no
      // harm.
      Objects.requireNonNullElse(picker.sleepingAs(thread), running).awake = true;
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
    return Runner.current(view().state()) != null;
  }

  /** Makes the calling thread's {@code IVar.join} drive this platform, until the scheduler ends. */
  void adoptCaller() {
    SystemPlatform.divertCaller(
        () -> abandoned || view().state().isTerminated() ? Optional.empty() : Optional.of(this));
  }

  /** Returns a value that changes whenever the driver's call gets nearer to its end. */
  long progress() {
    lock.lock();
    try {
      return driverWakeUps + (driver.deadlineNanos == Nanos.NEVER ? 0 : nowNanos());
    } finally {
      lock.unlock();
    }
  }

  boolean isDriven() {
    lock.lock();
    try {
      return !running.equals(driver);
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
      picker.all().forEach(simulated -> simulated.chosen.signal());
    } finally {
      lock.unlock();
    }
  }

  private void rest(long deadlineNanos, Pause why) {
    boolean outside = !isInside();
    boolean isDriver;
    boolean hopeless = false;
    lock.lock();
    try {
      SimulatedThread simulated = outside ? claimDriver() : running;
      isDriver = simulated.equals(driver);
      if (!abandoned) {
        sleep(simulated, deadlineNanos, why);
      }
      if (isDriver) {
        driverWakeUps++;
        hopeless = deadlocked;
        deadlocked = false;
      }
    } finally {
      lock.unlock();
    }
    if (outside || (isDriver && !abandoned)) {
      failures.throwIfStuck();
    }
    if (hopeless) {
      throw failures.deadlock(Objects.requireNonNull(engine));
    }
  }

  private SimulatedThread claimDriver() {
    if (!abandoned && !running.equals(driver)) {
      throw new IllegalStateException(
          "Another thread is driving this virtual scheduler. Wait on it from one outside thread at"
              + " a time, and start other threads with Scheduler.thread.");
    }
    adoptCaller();
    return driver;
  }

  private void sleep(SimulatedThread simulated, long deadlineNanos, Pause why) {
    simulated.sleeper = Thread.currentThread();
    simulated.deadlineNanos = deadlineNanos;
    simulated.blocked = why != Pause.IDLE;
    simulated.watching = why == Pause.WATCHING;
    chooseNext();
    awaitChoice(simulated);
    simulated.blocked = false;
    simulated.watching = false;
  }

  private void chooseNext() {
    SimulatedThread next = picker.next(view());
    deadlocked = next == null;
    running = next != null ? next : driver;
    running.chosen.signal();
    if (!running.watching) {
      for (SimulatedThread simulated : picker.all()) {
        simulated.awake |= simulated.watching;
      }
    }
  }

  private void awaitChoice(SimulatedThread simulated) {
    while (!running.equals(simulated) && !abandoned) {
      simulated.chosen.awaitUninterruptibly();
    }
    simulated.awake = false;
  }

  private EngineView view() {
    return Objects.requireNonNull(engine).view();
  }
}
