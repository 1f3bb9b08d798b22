package duppy.api;

import duppy.api.internal.engine.EngineBuilder;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks and computations on one pool, in the order of their priorities.
 *
 * <p>Any thread may call any method. What a thread did before it adds work, or resumes, signals or
 * wakes it, happens-before that work. Work may be added before {@link #start}; after {@link #stop},
 * or past {@link Builder#maxPending}, adding throws {@link RejectedExecutionException}. A priority
 * is ranked and classified in the call that names it, so a rank outside 0 to 63 or a priority that
 * no worker accepts throws {@link IllegalArgumentException} there.
 *
 * <p>The methods that <em>park</em> give up the worker while they wait. They need a computation
 * ({@link #run}, {@link #spawn}) or a {@link #blocking} section, and throw {@link
 * IllegalStateException} elsewhere. A cancel or a stop makes them throw {@link Cancelled}.
 *
 * @param <P> the application's priority type
 */
public interface Scheduler<P> extends AutoCloseable {
  /** Returns a builder for any priority type; until told otherwise, all is Threaded at rank 0. */
  static <P> Builder<P> builder() {
    return new EngineBuilder<>();
  }

  /** Returns a builder that reads the rank and the class from a {@link Priority}. */
  static Builder<Priority> standard() {
    return Scheduler.<Priority>builder().rank(Priority::rank).classifier(Priority::execution);
  }

  /**
   * Starts the pool's threads, which keep the JVM alive until {@link #stop}, and returns.
   *
   * @throws IllegalStateException if the scheduler was started or stopped before
   */
  void start();

  /** Returns whether {@link #start} has been called with success. */
  boolean started();

  /**
   * Lets running tasks finish, drops the others, unwinds parked computations and blocks until the
   * scheduler's threads have ended. Called from one of those threads, it only sets this going. It
   * may be called more than once.
   */
  void stop();

  /**
   * Stops as {@link #stop()} does, but blocks for {@code grace} at most and then interrupts what
   * still runs. Called from one of the scheduler's threads, it returns an empty list at once, and
   * the interrupts follow at the deadline.
   *
   * @return what was still running at the deadline
   */
  List<RunningTask<P>> stop(Duration grace);

  /** Blocks until a stop is complete or {@code timeout} passes, and returns whether it is. */
  boolean awaitTermination(Duration timeout) throws InterruptedException;

  /** Calls {@link #stop()}. */
  @Override
  void close();

  /** Returns the monotonic clock that delays and deadlines use. Its origin is arbitrary. */
  Duration now();

  /** Returns the current counts. It takes time in proportion to the work that is waiting. */
  Snapshot snapshot();

  /** Returns, for a person to read, what runs and what each waiting party waits for. */
  String dump();

  /** Adds a task that waits for events. Its handle also covers every follow-up. */
  Handle add(Task<P> task);

  /** Adds a task that is ready now. */
  Handle submit(P priority, Runnable body);

  /** Adds a task that becomes ready after {@code delay}, and never sooner. */
  Handle schedule(P priority, Duration delay, Runnable body);

  /** Runs {@code handler} once each {@code period}, and skips the ticks that it misses. */
  default Handle every(P priority, Duration period, Tick.Handler handler) {
    return every(priority, period, Tick.Missed.SKIP, handler);
  }

  /**
   * Runs {@code handler} once each {@code period}, which must be positive, starting one period from
   * now. Deadlines do not drift, ticks never overlap, and a tick that throws does not end the rest.
   */
  Handle every(P priority, Duration period, Tick.Missed missed, Tick.Handler handler);

  /**
   * Starts a computation at once, and blocks until it has finished or first parked. That first
   * slice has a thread of its own, so it does not hold the caller's locks. {@link #spawn} is cheaper.
   */
  <T extends @Nullable Object> Computation<T> run(P priority, Callable<T> body);

  /** Adds a computation, which starts as a task of {@code priority}. */
  <T extends @Nullable Object> Computation<T> spawn(P priority, Callable<T> body);

  /** Returns whether the caller is a computation of this scheduler. */
  boolean inComputation();

  /**
   * Parks until one of {@code events} occurs, and continues at {@code priority}.
   *
   * @return the events that have occurred, in the order given
   */
  List<Event> await(P priority, Event... events);

  /**
   * Parks until one of {@code events} occurs, and keeps the current priority.
   *
   * @return the events that have occurred, in the order given
   */
  List<Event> await(Event... events);

  /**
   * Gives {@code register} a resumer, parks until that is run, and continues at {@code priority}.
   * Any thread may run the resumer, any number of times, even before {@code register} returns.
   */
  void suspend(P priority, Consumer<Runnable> register);

  /**
   * Parks as {@link #suspend(Object, Consumer)} does, for {@code timeout} at most.
   *
   * @return whether the resumer came first
   */
  boolean suspend(P priority, Duration timeout, Consumer<Runnable> register);

  /** Parks, and continues at {@code priority} behind the work that is ready there. */
  void reschedule(P priority);

  /** Parks for {@code delay}, and continues at {@code priority}. */
  void reschedule(P priority, Duration delay);

  /**
   * Parks while {@code function} runs as a plain task of {@code priority}, then continues at the
   * caller's priority with its result or its exception. A cancel waits for a function that has
   * started. Inside {@link #blocking} the function runs in place.
   */
  <T extends @Nullable Object, X extends Exception> T call(P priority, Body<T, X> function) throws X;

  /**
   * Runs {@code function} in place. A wait inside it blocks the thread and keeps the worker or slot.
   * Use it to hold a lock across a wait, or to wait in a plain task or on a plain thread. An
   * interrupt does not end such a wait, and is still set after it.
   */
  <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function) throws X;

  /**
   * Runs {@code function} in place, outside the pool's {@link Pool#enter} and {@link Pool#leave}: on
   * the {@code threads} pool, other bodies run meanwhile. On the other pools it is a plain call.
   */
  <T extends @Nullable Object, X extends Exception> T unlocked(Body<T, X> function) throws X;

  /**
   * Runs {@code function} in place. For {@code limit} from now its parks ignore a cancel, so that
   * clean-up can still wait for things. They do not ignore a stop.
   */
  <T extends @Nullable Object, X extends Exception> T shielded(Duration limit, Body<T, X> function)
      throws X;

  /**
   * Starts a platform thread, counted against the worker that accepts {@code priority} and has the
   * fewest. It takes no slot and no turn. Its failure goes to {@code onError}, and a stop waits for
   * it as for any running task.
   */
  Thread thread(P priority, Runnable body);

  /** Adds one slot to the blocking budget, until the reservation is closed. */
  Reservation reserveBlocking();

  /**
   * Returns a task that sleeps until it is woken. Each run of {@code step} answers with the delay
   * after which to run again, or with nothing to go back to sleep.
   */
  Async async(P priority, Callable<Optional<Duration>> step);

  /** Returns a new condition for this scheduler's computations to wait on. */
  Condition condition();

  /**
   * Returns a new executor whose tasks run at {@code priority}. Shutting it down leaves the
   * scheduler running; stopping the scheduler shuts it down and cancels what has not started.
   */
  ScheduledExecutorService executor(P priority);

  /**
   * Closes {@code channel}, wakes its waiters, and frees its port before returning. A plain {@code
   * channel.close()} may take up to a second to do either.
   */
  void closeChannel(SelectableChannel channel) throws IOException;

  /** One extra slot of the blocking budget. */
  interface Reservation extends AutoCloseable {
    /** Gives the slot back. Later calls do nothing. */
    @Override
    void close();
  }

  /**
   * Sets up a scheduler. A bad value throws {@link IllegalArgumentException} at once. A builder is
   * for one thread.
   *
   * @param <P> the application's priority type
   */
  interface Builder<P> {
    /** Sets how urgent a priority is, from 0, the most urgent and the default, to 63. */
    Builder<P> rank(ToIntFunction<? super P> rank);

    /** Sets how a priority is run. The default is {@link Execution#THREADED}. */
    Builder<P> classifier(Classifier<? super P> classifier);

    /** Sets what goes around every body. The default is nothing. */
    Builder<P> wrapper(Wrapper<? super P> wrapper);

    /** Sets the pool. A pool object serves one scheduler. */
    Builder<P> pool(Pool<P> pool);

    /**
     * Chooses a provider's pool by a spec such as {@code domains:4}. Without this, the choice is the
     * {@code duppy.pool} system property, then the only pool module present, then {@code domains}.
     */
    Builder<P> pool(String spec);

    /** Sets how many Threaded tasks may run at once, 1 or more. The default is 64. */
    Builder<P> maxBlocking(int slots);

    /**
     * Limits the tasks not yet started plus the unfinished chains, tickers and computations. Past it
     * new work is refused, but never a resume or a follow-up. The default is no limit.
     */
    Builder<P> maxPending(int tasks);

    /** Sets how long every worker must be busy before the pool may grow. The default is 1 s. */
    Builder<P> growAfter(Duration saturation);

    /** Sets how long a worker or the whole budget may be held unreported. The default is 500 ms. */
    Builder<P> stallAfter(Duration threshold);

    /** Sets who hears of a failed task, on the thread that ran it. The default logs it. */
    Builder<P> onError(BiConsumer<? super P, ? super Throwable> handler);

    /**
     * Sets who hears that the event loop crashed, after which the scheduler stops. The default prints
     * the cause and exits the JVM.
     */
    Builder<P> onFatal(Consumer<? super Throwable> handler);

    /** Sets who hears of a stall, on the reporter thread. The default is a rate-limited warning. */
    Builder<P> onStall(Consumer<? super Stall<P>> handler);

    /** Sets who hears of start, growth and stop, on the reporter thread. The default is nobody. */
    Builder<P> log(Consumer<? super String> log);

    /** Sets whether wait times are sampled for {@link Snapshot#lateness}. The default is true. */
    Builder<P> sampleLateness(boolean sample);

    /** Emits JFR events for runs, parks, stalls and growth. It needs the module {@code jdk.jfr}. */
    Builder<P> flightRecorder();

    /**
     * Registers the MXBean {@code duppy:type=Scheduler,name=NAME} from start to stop. It needs the
     * module {@code java.management}.
     */
    Builder<P> mxBean(String name);

    /**
     * Returns a scheduler that is not yet started.
     *
     * @throws IllegalStateException if no pool was named and none can be chosen
     */
    Scheduler<P> build();
  }
}
