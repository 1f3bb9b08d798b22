package duppy.api;

import duppy.api.internal.computation.Computations;
import duppy.api.internal.engine.EngineBuilder;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks and computations on one pool, in the order of their priorities.
 *
 * <p>Any thread may call any method. What a thread did before it adds work, or resumes, signals or
 * wakes it, happens-before that work. Work may be added before {@link #start}; after {@link #stop},
 * from outside during a {@link #drain}, past {@link Builder#maxPending} or past the limit of a
 * {@link Band}, adding throws {@link RejectedExecutionException}. A priority is ranked and
 * classified in the call that names it, so a rank outside 0 to 63 or a priority that no worker
 * accepts throws {@link IllegalArgumentException} there.
 *
 * <p>The methods that <em>park</em> give up the worker while they wait. They need a computation
 * ({@link #run}, {@link #spawn}), a ranked thread ({@link #threadFactory}) or a {@link #blocking}
 * section, and throw {@link IllegalStateException} elsewhere. A cancel, a stop, the interrupt of a
 * ranked thread, or the end of a {@link duppy.api.sync.Scope}'s time makes them throw {@link
 * Cancelled}.
 *
 * <p>Tests may mock this interface and its {@link Builder}, but only Duppy implements them: any
 * release may add a method with no default. To change how work runs, use a {@link Wrapper}, or
 * implement an SPI such as {@link Pool}.
 *
 * @param <P> the application's priority type
 */
public interface Scheduler<P> extends AutoCloseable {
  /**
   * {@return a builder for any priority type; until told otherwise, all is Threaded at rank 0}
   *
   * @param <P> the application's priority type
   */
  static <P> Builder<P> builder() {
    return new EngineBuilder<>();
  }

  /** {@return a builder that reads the rank and the class from a {@link Priority}} */
  static Builder<Priority> standard() {
    return Scheduler.<Priority>builder().rank(Priority::rank).classifier(Priority::execution);
  }

  /**
   * Starts the pool's threads, and returns. They keep the JVM alive until {@link #stop}, unless
   * they are {@linkplain Builder#daemon daemons}.
   *
   * @throws IllegalStateException if the scheduler was started or stopped before
   */
  void start();

  /** {@return whether {@link #start} has been called with success} */
  boolean started();

  /**
   * Lets running tasks finish, drops the others, unwinds parked computations and blocks until the
   * scheduler's threads have ended. Called from one of those threads, it only sets this going. It
   * does not wait for a body that is in {@code System.exit}. It may be called more than once.
   */
  void stop();

  /**
   * Stops as {@link #stop()} does, but blocks for {@code grace} at most and then interrupts what
   * still runs. Called from one of the scheduler's threads, it returns an empty list at once, and
   * the interrupts follow at the deadline.
   *
   * @param grace how long running tasks may take to finish
   * @return what was still running at the deadline
   */
  List<RunningTask<P>> stop(Duration grace);

  /**
   * Lets the work that was accepted finish, and then stops as {@link #stop(Duration)} does with the
   * time that is left. From now on {@link #admits} says no, and new work is refused unless the
   * scheduler's own work adds it.
   *
   * <p>It waits for tasks, chains, computations, scopes, ranked threads and the threads of {@link
   * #thread}. So first close whatever keeps those going for ever, such as a listener. Periodic
   * tasks keep running meanwhile. They do not hold it up, nor does an {@link Async} that sleeps or
   * a task that is due after the deadline. Called from the scheduler's own work, it only sets this
   * going, and returns false.
   *
   * @param grace the longest that all of this may take
   * @return whether all the work that it waits for finished
   */
  boolean drain(Duration grace);

  /**
   * Blocks until a stop is complete or {@code timeout} passes, and returns whether it is.
   *
   * @param timeout the longest to wait
   * @return whether the stop is complete
   * @throws InterruptedException if the caller is interrupted while it waits
   */
  boolean awaitTermination(Duration timeout) throws InterruptedException;

  /**
   * Runs the tasks that are ready or in a {@link duppy.api.sync.Serial}, and then stops as {@link
   * #stop()} does. From its start new work is refused, also what those tasks add, and waits and
   * timers end as at a stop. Called from one of the scheduler's threads, it only sets this going.
   */
  @Override
  void close();

  /** {@return the monotonic clock that delays and deadlines use} Its origin is arbitrary. */
  Duration now();

  /** {@return the current counts} It takes time in proportion to the work that is waiting. */
  Snapshot snapshot();

  /** {@return what runs and what all the rest waits for, for a person to read} */
  String dump();

  /**
   * Adds a task that waits for events. Its handle also covers every follow-up.
   *
   * @param task the task
   * @return a handle that cancels it
   */
  Handle add(Task<P> task);

  /**
   * Adds a task that is ready now.
   *
   * @param priority the priority to run at
   * @param body what to run
   * @return a handle that cancels it
   */
  Handle submit(P priority, Runnable body);

  /**
   * Adds a task that is ready now, as {@link #submit} does, and returns no handle. It keeps its
   * place among the tasks that the caller submits.
   *
   * @param priority the priority to run at
   * @param body what to run
   */
  default void execute(P priority, Runnable body) {
    submit(priority, body);
  }

  /**
   * Adds a task that becomes ready after {@code delay}, and never sooner.
   *
   * @param priority the priority to run at
   * @param delay how long to wait first
   * @param body what to run
   * @return a handle that cancels it
   */
  Handle schedule(P priority, Duration delay, Runnable body);

  /**
   * Runs {@code handler} once each {@code period}, and skips the ticks that it misses.
   *
   * @param priority the priority to run at
   * @param period the time from one deadline to the next
   * @param handler what each tick runs
   * @return a handle that cancels it
   */
  default Handle every(P priority, Duration period, Tick.Handler handler) {
    return every(priority, period, Tick.Missed.SKIP, handler);
  }

  /**
   * Runs {@code handler} once each {@code period}, which must be positive, starting one period from
   * now. Deadlines do not drift, ticks never overlap, and a tick that throws does not end the rest.
   *
   * @param priority the priority to run at
   * @param period the time from one deadline to the next
   * @param missed what becomes of ticks whose time has passed
   * @param handler what each tick runs
   * @return a handle that cancels it
   */
  Handle every(P priority, Duration period, Tick.Missed missed, Tick.Handler handler);

  /**
   * Starts a computation at once, and blocks until it has finished or first parked. That first
   * slice has a thread of its own, so it does not hold the caller's locks. {@link #spawn} is
   * cheaper.
   *
   * @param <T> the type of the result
   * @param priority the priority that it begins with
   * @param body what to run
   * @return the computation
   */
  <T extends @Nullable Object> Computation<T> run(P priority, Callable<T> body);

  /**
   * Adds a computation, which starts as a task of {@code priority}.
   *
   * @param <T> the type of the result
   * @param priority the priority that it begins with
   * @param body what to run
   * @return the computation
   */
  <T extends @Nullable Object> Computation<T> spawn(P priority, Callable<T> body);

  /**
   * Does what {@link #spawn} does, for a body that has no result.
   *
   * @param priority the priority that it begins with
   * @param body what to run
   * @return the computation, whose result is null
   */
  default Computation<@Nullable Void> launch(P priority, Action body) {
    return spawn(priority, Computations.withoutResult(body));
  }

  /** {@return whether the caller is a computation of this scheduler} */
  boolean inComputation();

  /**
   * Parks until one of {@code events} occurs, and continues at {@code priority}.
   *
   * @param priority the priority to continue at
   * @param events what to wait for
   * @return the events that have occurred, in the order given
   */
  List<Event> await(P priority, Event... events);

  /**
   * Parks until one of {@code events} occurs, and keeps the current priority.
   *
   * @param events what to wait for
   * @return the events that have occurred, in the order given
   */
  List<Event> await(Event... events);

  /**
   * Gives {@code register} a resumer, parks until that is run, and continues at {@code priority}.
   * Any thread may run the resumer, any number of times, even before {@code register} returns.
   *
   * @param priority the priority to continue at
   * @param register hands the resumer to whoever will run it
   */
  void suspend(P priority, Consumer<Runnable> register);

  /**
   * Parks as {@link #suspend(Object, Consumer)} does, for {@code timeout} at most.
   *
   * @param priority the priority to continue at
   * @param timeout the longest to wait
   * @param register hands the resumer to whoever will run it
   * @return whether the resumer came first
   */
  boolean suspend(P priority, Duration timeout, Consumer<Runnable> register);

  /**
   * Parks, and continues at {@code priority} behind the work that is ready there.
   *
   * @param priority the priority to continue at
   */
  void reschedule(P priority);

  /**
   * Parks for {@code delay}, and continues at {@code priority}.
   *
   * @param priority the priority to continue at
   * @param delay how long to wait first
   */
  void reschedule(P priority, Duration delay);

  /**
   * Parks while {@code function} runs as a plain task of {@code priority}, then continues at the
   * caller's priority with its result or its exception. A cancel waits for a function that has
   * started, and closes its result if that is {@link AutoCloseable}. Inside {@link #blocking} the
   * function runs in place. The stack trace of its exception goes on with the caller's frames.
   *
   * @param <T> the type of the result
   * @param <X> the checked exception of the function
   * @param priority the priority of the function
   * @param function what to run
   * @return what the function returns
   * @throws X if the function throws it
   */
  <T extends @Nullable Object, X extends Exception> T call(P priority, Body<T, X> function)
      throws X;

  /**
   * Runs {@code function} in place. A wait inside it blocks the thread and keeps the worker or
   * slot; on the {@code threads} pool, the other workers run bodies meanwhile. Use it to hold a
   * lock across a wait, or to wait in a plain task or on a plain thread. An interrupt does not end
   * such a wait, and is still set after it.
   *
   * @param <T> the type of the result
   * @param <X> the checked exception of the function
   * @param function what to run
   * @return what the function returns
   * @throws X if the function throws it
   */
  <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function) throws X;

  /**
   * Runs {@code function} in place, outside the pool's {@link Pool#enter} and {@link Pool#leave}:
   * on the {@code threads} pool, other bodies run meanwhile. On the other pools it is a plain call.
   *
   * @param <T> the type of the result
   * @param <X> the checked exception of the function
   * @param function what to run
   * @return what the function returns
   * @throws X if the function throws it
   */
  <T extends @Nullable Object, X extends Exception> T unlocked(Body<T, X> function) throws X;

  /**
   * Runs {@code function} in place. For {@code limit} from now its parks ignore a cancel and the
   * timeouts around it, so that clean-up can still wait for things. They do not ignore a stop.
   *
   * @param <T> the type of the result
   * @param <X> the checked exception of the function
   * @param limit how long a cancel is ignored
   * @param function what to run
   * @return what the function returns
   * @throws X if the function throws it
   */
  <T extends @Nullable Object, X extends Exception> T shielded(Duration limit, Body<T, X> function)
      throws X;

  /**
   * Starts a platform thread, counted against the worker that accepts {@code priority} and has the
   * fewest. It takes no slot and no turn. Its failure goes to {@code onError}, and a stop waits for
   * it as for any running task.
   *
   * @param priority chooses the worker, and goes to {@code onError} with a failure
   * @param body what to run
   * @return the started thread
   */
  Thread thread(P priority, Runnable body);

  /**
   * Returns a factory of <em>ranked threads</em>: ordinary virtual threads that this scheduler
   * runs. Each stretch between two waits runs as a task of the thread's priority, and any wait in
   * the JDK or in Duppy frees the worker or slot. {@link #reschedule(Object)} changes the priority.
   * A virtual thread that is made and started inside one is ranked too, and begins at the priority
   * of its parent.
   *
   * <p>While any is alive, a less urgent stretch is preempted; woken threads go before unstarted
   * ones of their rank; one that waits for a lock keeps its place for about 10 ms; and jobs that
   * have been ready for 100 ms share a twentieth of the time. Tasks and computations are still
   * never preempted for each other.
   *
   * <p>No limit refuses such a thread. An interrupt makes its parks throw {@link Cancelled}, and
   * stays set. Its failure goes to its uncaught-exception handler, by default to {@code onError}. A
   * stop does not end it or wait for it: it goes on under the JDK's scheduler, where {@link
   * #reschedule(Object)} does nothing and every other park throws {@link Cancelled}.
   *
   * @param priority the priority that its threads begin with
   * @return the factory, which any thread may use
   * @throws IllegalStateException without {@code --add-opens java.base/java.lang}, on a pool that
   *     runs one body at a time, and in virtual time
   */
  ThreadFactory threadFactory(P priority);

  /**
   * {@return the priority of the caller, if it is a task, a computation or a ranked thread that
   * this scheduler runs, or has a ticket of one of its {@linkplain duppy.api.sync.Gate gates}}
   */
  Optional<P> currentPriority();

  /**
   * {@return whether new work of {@code priority} would be let in now} It takes no lock and
   * allocates nothing. The answer may be stale at once; to admit a request and count it in one
   * step, use a {@link duppy.api.sync.Gate}.
   *
   * @param priority the priority of the work
   */
  boolean admits(P priority);

  /**
   * For a long loop in a computation or a ranked thread: parks as {@link #reschedule(Object)} does,
   * but only if more urgent work is ready or due and wants the caller's worker or slot. It throws
   * {@link Cancelled} whenever that method would. Anywhere else it does nothing.
   */
  void checkpoint();

  /**
   * Adds one slot to the blocking budget, until the reservation is closed.
   *
   * @return the reservation
   */
  Reservation reserveBlocking();

  /**
   * {@return a task that sleeps until it is woken} Each run of {@code step} answers with the delay
   * after which to run again, or with nothing to go back to sleep.
   *
   * @param priority the priority to run at
   * @param step what each run does
   */
  Async async(P priority, Callable<Optional<Duration>> step);

  /** {@return a new condition for this scheduler's computations to wait on} */
  Condition condition();

  /**
   * {@return a new executor whose tasks run at {@code priority}} Shutting it down leaves the
   * scheduler running; stopping the scheduler shuts it down and cancels what has not started.
   *
   * @param priority the priority to run at
   */
  ScheduledExecutorService executor(P priority);

  /**
   * Closes {@code channel}, wakes its waiters, and frees its port before returning. A plain {@code
   * channel.close()} may take up to a second to do either.
   *
   * @param channel the channel to close
   * @throws IOException if closing it fails
   */
  void closeChannel(SelectableChannel channel) throws IOException;

  /** One extra slot of the blocking budget. */
  interface Reservation extends AutoCloseable {
    /** Gives the slot back. Later calls do nothing. */
    @Override
    void close();
  }

  /**
   * Sets up a scheduler. A bad value throws {@link IllegalArgumentException} at once, and a bad
   * pool spec does so in {@link #build}. A builder is for one thread. Tests may mock it, but only
   * Duppy implements it.
   *
   * @param <P> the application's priority type
   */
  interface Builder<P> {
    /**
     * Sets how urgent a priority is, from 0, the most urgent and the default, to 63.
     *
     * @param rank gives the rank of a priority
     * @return this builder
     */
    Builder<P> rank(ToIntFunction<? super P> rank);

    /**
     * Sets how a priority is run. The default is {@link Execution#THREADED}.
     *
     * @param classifier gives the class of a priority
     * @return this builder
     */
    Builder<P> classifier(Classifier<? super P> classifier);

    /**
     * Sets what goes around every body. The default is nothing.
     *
     * @param wrapper the wrapper
     * @return this builder
     */
    Builder<P> wrapper(Wrapper<? super P> wrapper);

    /**
     * Sets the pool. A pool object serves one scheduler.
     *
     * @param pool the pool
     * @return this builder
     */
    Builder<P> pool(Pool<P> pool);

    /**
     * Chooses a provider's pool by a spec such as {@code domains:4}. Without this, the choice is
     * the {@code duppy.pool} system property, then the only pool module present, then {@code
     * domains}.
     *
     * @param spec a provider's name, optionally with a colon and its arguments
     * @return this builder
     */
    Builder<P> pool(String spec);

    /**
     * Sets how many Threaded tasks may run at once, 1 or more. The default is 64.
     *
     * @param slots the size of the blocking budget
     * @return this builder
     */
    Builder<P> maxBlocking(int slots);

    /**
     * Limits the tasks not yet started plus the unfinished chains, tickers, computations and ranked
     * threads. Past it new work is refused, but never a resume, a follow-up or a ranked thread. The
     * default is no limit.
     *
     * @param tasks the limit
     * @return this builder
     */
    Builder<P> maxPending(int tasks);

    /**
     * Adds a band. Ranks in no band have no limits but the builder's.
     *
     * @param band one that overlaps no other, and keeps the sum of their shares below 1
     * @return this builder
     */
    Builder<P> band(Band band);

    /**
     * Sets how long every worker must be busy before the pool may grow. The default is 1 s.
     *
     * @param saturation the time before each new worker
     * @return this builder
     */
    Builder<P> growAfter(Duration saturation);

    /**
     * Sets how long a worker or the whole budget may be held unreported. The default is 500 ms.
     *
     * @param threshold the time after which a hold is a stall
     * @return this builder
     */
    Builder<P> stallAfter(Duration threshold);

    /**
     * Sets who hears of a failed task, on the thread that ran it. The default logs it, and gives it
     * to the JVM's default uncaught-exception handler if there is one.
     *
     * @param handler is given the task's priority and what it threw
     * @return this builder
     */
    Builder<P> onError(BiConsumer<? super P, ? super Throwable> handler);

    /**
     * Sets who hears that the event loop crashed, after which the scheduler stops. The cause is
     * printed first. The default exits the JVM.
     *
     * @param handler is given the cause
     * @return this builder
     */
    Builder<P> onFatal(Consumer<? super Throwable> handler);

    /**
     * Sets who hears of a stall, on the reporter thread. The default is a rate-limited warning.
     *
     * @param handler is given each stall
     * @return this builder
     */
    Builder<P> onStall(Consumer<? super Stall<P>> handler);

    /**
     * Sets who hears of start, growth, late ticks and stop, on the reporter thread. The default is
     * nobody.
     *
     * @param log is given each message
     * @return this builder
     */
    Builder<P> log(Consumer<? super String> log);

    /**
     * Sets whether wait times are sampled for {@link Snapshot#lateness}. The default is true.
     *
     * @param sample false to turn sampling off
     * @return this builder
     */
    Builder<P> sampleLateness(boolean sample);

    /**
     * Makes its threads daemons, which do not keep the JVM alive. It is for a scheduler that serves
     * a program whose own threads decide when it ends.
     *
     * @return this builder
     */
    Builder<P> daemon();

    /**
     * Emits JFR events for runs, parks, stalls, late ticks, gates and growth. It needs the module
     * {@code jdk.jfr}.
     *
     * @return this builder
     */
    Builder<P> flightRecorder();

    /**
     * Registers the MXBean {@code duppy:type=Scheduler,name=NAME} from start to stop. It needs the
     * module {@code java.management}.
     *
     * @param name the value of the {@code name} key
     * @return this builder
     */
    Builder<P> mxBean(String name);

    /**
     * {@return a scheduler that is not yet started}
     *
     * @throws IllegalStateException if no pool was named and none can be chosen
     */
    Scheduler<P> build();
  }
}
