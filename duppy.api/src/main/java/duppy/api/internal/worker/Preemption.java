package duppy.api.internal.worker;

import duppy.api.internal.admission.Chooser;
import duppy.api.internal.admission.Place;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.runner.OnDemandPool;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullHeap;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Nanos;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hands a worker on to another thread when its job is in the way. The job goes on where it is, and
 * keeps its place; the kernel shares the cores. This happens only while ranked threads exist.
 */
public final class Preemption implements Housekeeping {
  private static final Consumer<Preemption> OBSERVE_RUNNERS = Preemption::observeRunners;

  private static final BiConsumer<OnDemandPool, Successor> START = OnDemandPool::execute;

  /** As many as the JDK's scheduler may add. Past that, urgent work waits for a job to end. */
  private static final int MOST_CARRIERS = 256;

  /** A run this young may well end before another thread has woken. */
  private static final long SHORT_RUN_NANOS = 200 * Nanos.MICRO;

  /**
   * One this old is handed on if it is blocked, or its worker has timers or sockets to see to. To
   * do so in any case costs a twentieth of the cores, when the threads then share a lock.
   */
  private static final long LONG_RUN_NANOS = 2 * Nanos.MILLI;

  /** A short stretch that has lost its core is back by then. A run this old is always handed on. */
  private static final long HELD_LONG_NANOS = 20 * Nanos.MILLI;

  private static final long NO_THREAD_PAUSE_NANOS = 100 * Nanos.MILLI;

  public final OnDemandPool carriers;
  private final Shared shared;
  private final Chooser chooser;
  private final Workers workers;

  /** For the event thread. One more round follows the last ranked thread, and ends the floor. */
  private boolean wasActive;

  private long roundNanos;

  private volatile long startsAgainAtNanos;

  Preemption(Shared shared, Workers workers) {
    this.shared = shared;
    this.workers = workers;
    chooser = shared.chooser();
    carriers = new OnDemandPool(workers.threads, Platform.Role.WORKER);
  }

  /**
   * Called when a job of {@code urgency} may have found no worker. It never blocks, so it leaves
   * the starting of a thread to the event thread.
   */
  void check(int urgency) {
    Worker worker = mostInTheWay(urgency);
    if (worker != null && !askSuccessor(worker, false) && mayStartCarrier()) {
      shared.waker().wake();
    }
  }

  /** Returns the worker with the least urgent run of those that keep a ready job waiting. */
  private @Nullable Worker mostInTheWay(int urgency) {
    Worker found = null;
    int foundUrgency = urgency;
    for (Worker worker : workers.all()) {
      long run = worker.urgency > foundUrgency ? worker.carrier.run : Run.NONE;
      if (run > Run.NONE && isInTheWay(worker, run)) {
        found = worker;
        foundUrgency = Run.urgency(run);
      }
    }
    return found == null || isAnyAboutToLook() ? null : found;
  }

  private boolean isInTheWay(Worker worker, long run) {
    return (!Run.isTask(run) && worker.runsTasks() && worker.hasImmediateWork())
        || chooser.hasJobBeside(worker.index, Run.rank(run), Run.isTask(run));
  }

  /** Such a worker checks again before it runs anything. */
  private boolean isAnyAboutToLook() {
    for (Worker worker : workers.all()) {
      if (worker.successor.asked.get()
          || (worker.carrier.run == Run.NONE && !worker.parker.isAsleep() && worker.hasWork())) {
        return true;
      }
    }
    return false;
  }

  void release(Worker worker, Place place) {
    chooser.release(place);
    // It may have Immediate jobs of its own, and a drain must see it stir.
    worker.parker.wake();
    workers.wakeForReadyWork();
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    if (!chooser.hasRankedThreads && !wasActive) {
      return;
    }
    wasActive = chooser.hasRankedThreads || chooser.places.any();
    chooser.round(nowNanos);
    for (Worker worker : workers.all()) {
      if (!chooser.places.any(worker.index)) {
        worker.isHeldLong = false;
      }
    }
    roundNanos = nowNanos;
    // Until there is memory, a blocked job keeps its place.
    FullHeap.attempt(OBSERVE_RUNNERS, this);
    workers.wakeForReadyWork();
    Worker inTheWay = mostInTheWay(0);
    for (Worker worker : workers.all()) {
      long run = worker.carrier.run;
      if (chooser.hasRankedThreads
          && (worker.equals(inTheWay) || isOverdue(worker, run, nowNanos))) {
        var _ = askSuccessor(worker, mayStartCarrier());
      }
    }
  }

  @Override
  public boolean needsEveryRound() {
    return chooser.needsRounds();
  }

  private void observeRunners() {
    for (Runner runner : workers.threads.runners()) {
      observe(runner, roundNanos);
    }
  }

  private void observe(Runner runner, long nowNanos) {
    Carrier carrier = Carrier.of(runner);
    Place place = carrier != null && carrier.run == Run.HANDED_ON ? carrier.place : null;
    Job job = runner.outerJob();
    boolean isOnFloor = job != null && chooser.isOnFloor(job);
    boolean isLong = carrier != null && chooser.hasRankedThreads && isLong(carrier.run, nowNanos);
    boolean isBlocked = (place != null || isOnFloor || isLong) && runner.isBlocked(nowNanos);
    if (isBlocked) {
      runner.charges.noteBlocked();
    }
    if (carrier != null && isLong && isBlocked) {
      var _ = askSuccessor(carrier.worker, mayStartCarrier());
    }
    if (carrier != null && place != null) {
      // A close does not wait for a ranked thread, and so neither may its tasks.
      chooser.setBlocked(place, isBlocked || shared.state().isClosed());
      if (isBlocked || runner.observe(nowNanos) >= HELD_LONG_NANOS) {
        carrier.worker.isHeldLong = true;
      }
    }
    if (job != null && isOnFloor) {
      chooser.observeOnFloor(job, isBlocked, nowNanos);
    }
  }

  private boolean isOverdue(Worker worker, long run, long nowNanos) {
    return isLong(run, nowNanos)
        && (worker.driver.isOpen()
            || shared.timers().earliest() - nowNanos < HELD_LONG_NANOS
            || nowNanos - Run.beganNanos(run) >= HELD_LONG_NANOS);
  }

  private static boolean isLong(long run, long nowNanos) {
    return run > Run.NONE && nowNanos - Run.beganNanos(run) >= LONG_RUN_NANOS;
  }

  /** Returns false if no thread is on its way to that worker. */
  private boolean askSuccessor(Worker worker, boolean mayStart) {
    Successor successor = worker.successor;
    if (!successor.asked.compareAndSet(false, true)) {
      return true;
    }
    boolean isOnItsWay =
        mayStart ? FullHeap.attempt(START, carriers, successor) : carriers.executeIfIdle(successor);
    if (!isOnItsWay) {
      successor.asked.set(false);
    }
    if (mayStart && !isOnItsWay) {
      startsAgainAtNanos = shared.getAsLong() + NO_THREAD_PAUSE_NANOS;
    }
    return isOnItsWay;
  }

  private boolean mayStartCarrier() {
    return carriers.size() < MOST_CARRIERS + workers.all().length
        && shared.getAsLong() >= startsAgainAtNanos;
  }

  /** What a thread does that was asked to take one worker over. */
  final class Successor implements OnDemandPool.Work {
    /** Set from the asking until that thread has the worker, or has given up. */
    final AtomicBoolean asked = new AtomicBoolean();

    private final Function<Runner, @Nullable Carrier> takeOver = this::takeOver;
    private final Worker worker;

    Successor(Worker worker) {
      this.worker = worker;
    }

    @Override
    public void run(Runner runner) {
      // If the heap is full nothing has changed, and the event thread asks again.
      Carrier carrier = FullHeap.make(takeOver, runner);
      asked.set(false);
      if (carrier != null) {

        carrier.work();
      }
    }

    /** Those who added a job meanwhile have left it to this thread. */
    @Override
    public void threadIsIdle() {
      check(0);
    }

    /** Returns null if the run has ended in time, or is no longer in the way. */
    @Nullable Carrier takeOver(Runner runner) {
      Carrier former = worker.carrier;
      long run = former.run;
      if (run <= Run.NONE) {
        return null;
      }
      shared.platform().blockUntil(Run.beganNanos(run) + SHORT_RUN_NANOS, () -> former.run != run);
      if (former.run != run || !(isLong(run, shared.getAsLong()) || isInTheWay(worker, run))) {
        return null;
      }
      runner.thread.setName(worker.name);
      Carrier next = new Carrier(worker, runner);
      Place place = new Place(worker.index, Run.rank(run), Run.isTask(run));
      // Held before the claim, since the run may end at once and then releases it.
      former.place = place;
      chooser.hold(place);
      if (!former.claim(run)) {
        release(worker, place);
        return null;
      }
      runner.duty = next;
      worker.carrier = next;
      return next;
    }
  }
}
