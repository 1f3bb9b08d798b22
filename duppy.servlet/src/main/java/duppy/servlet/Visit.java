package duppy.servlet;

import static java.util.Objects.requireNonNull;

import duppy.api.Body;
import duppy.api.sync.Gate;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One request's ticket, from the gate until the request is complete and its last thread has left.
 * So work that outlives an async timeout keeps its rank and its count. Until it has {@linkplain
 * #enter entered}, it only follows the request.
 *
 * <p>This object's monitor guards its state. It is never held in a call of the gate, which may
 * park.
 */
final class Visit<P> {
  private static final String ATTRIBUTE = Visit.class.getName();

  final Wrappers wrappers = new Wrappers();

  /** Whether its {@link #refusal} has been written. Its dispatches take turns at this. */
  volatile boolean isAnswered;

  private final Entrance<P> entrance;

  // Set once, before the first ticket.
  private volatile @Nullable P priority;
  private @Nullable Object flow;

  /** That of an earlier filter, if the request passes several. */
  private @Nullable Visit<?> earlier;

  /** Null until it is let in. Replaced only after it was turned out. */
  private volatile Gate.@Nullable Ticket ticket;

  private volatile Gate.@Nullable Refused refusal;

  /** The context whose completion it will hear of, once the request is async. */
  private volatile @Nullable AsyncContext awaited;

  /** A thread is here once for each {@link #join} that it is in. */
  private final List<Thread> threads = new ArrayList<>(1);

  /**
   * Held while it enters again. A second thread in the line would compete with its own request, and
   * be refused or wait for ever.
   */
  private final ReentrantLock entering = new ReentrantLock();

  private @Nullable Upload upload;
  private boolean isComplete;
  private boolean isTurnedOut;
  private boolean wasEverTurnedOut;

  /** Whether the application has been handed some of the body, and so may have acted on it. */
  private boolean hasRead;

  /** A thread's time at a request's priority. */
  interface Stay extends AutoCloseable {
    @Override
    void close();
  }

  /** Once it has entered, the caller must call {@link #endFirstDispatch}. */
  Visit(Entrance<P> entrance) {
    this.entrance = entrance;
    threads.add(Thread.currentThread());
  }

  /** Waits at the gate, and returns false if the client has left meanwhile. */
  boolean enter(ServletRequest request, P priority, @Nullable Object flow) {
    BooleanSupplier hasClientLeft = Departures.watch(request, () -> entrance.gateOf(priority));
    this.flow = flow;
    this.priority = priority;
    Gate.Ticket given = entrance.enter(priority, flow);
    ticket = given;
    if (hasClientLeft.getAsBoolean()) {
      given.abandon();
      return false;
    }
    return true;
  }

  /** Returns whether it has not been to the gate, and still could go. */
  synchronized boolean mayEnter() {
    return priority == null && !isOver();
  }

  /** Only for one that has been to the gate. */
  P priority() {
    return requireNonNull(priority);
  }

  private Gate.Ticket ticket() {
    return requireNonNull(ticket);
  }

  private static @Nullable Visit<?> latestOf(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) instanceof Visit<?> visit ? visit : null;
  }

  static @Nullable Visit<?> latestLetIn(ServletRequest request) {
    Visit<?> visit = latestOf(request);
    while (visit != null && visit.ticket == null) {
      visit = visit.earlier;
    }
    return visit;
  }

  @SuppressWarnings("unchecked") // Its entrance has that type.
  static <P> @Nullable Visit<P> through(Entrance<P> entrance, ServletRequest request) {
    Visit<?> visit = latestOf(request);
    while (visit != null && !visit.entrance.equals(entrance)) {
      visit = visit.earlier;
    }
    return (Visit<P>) visit;
  }

  void keepIn(ServletRequest request) {
    earlier = latestOf(request);
    request.setAttribute(ATTRIBUTE, this);
  }

  void endFirstDispatch(ServletRequest request) {
    try {
      // The application may have gone round the wrapper.
      if (awaited == null && request.isAsyncStarted()) {
        awaitCompletion(request.getAsyncContext());
      }
    } finally {
      synchronized (this) {
        isComplete |= awaited == null;
      }
      leave();
    }
  }

  /** Called in the dispatch that started {@code context}, so before that can complete. */
  void awaitCompletion(AsyncContext context) {
    if (!context.equals(awaited)) {
      context.addListener(new Completion());
      awaited = context;
    }
  }

  Runnable ranked(Runnable task) {
    return () -> {
      try (var _ = join()) {
        task.run();
      }
    };
  }

  /** Gives the caller the request's priority, with no wait in the line. */
  Stay join() {
    boolean isOver;
    synchronized (this) {
      isOver = isOver();
      if (!isOver) {
        threads.add(Thread.currentThread());
      }
    }
    Gate.Ticket held = ticket;
    if (isOver) {
      // No filter can know whether an error page will follow, so no ticket is kept for one.
      return held == null ? () -> {} : RankedThreads.moveCaller(entrance.scheduler, priority());
    }
    if (held != null) {
      held.attach();
    }
    return this::leave;
  }

  private void leave() {
    boolean staysAttached;
    boolean isOver;
    synchronized (this) {
      threads.remove(Thread.currentThread());
      staysAttached = threads.contains(Thread.currentThread());
      isOver = isOver();
    }
    if (isOver) {
      end();
    } else if (!staysAttached && ticket != null) {
      ticket().detach();
    }
  }

  private void complete() {
    synchronized (this) {
      isComplete = true;
      if (!isOver()) {
        return;
      }
    }
    end();
  }

  private boolean isOver() {
    return isComplete && threads.isEmpty();
  }

  private void end() {
    // No thread makes the upload once the visit is over.
    if (upload != null) {
      entrance.readers.remove(this);
    }
    if (ticket != null) {
      ticket().close();
    }
  }

  /** Does a read of the body that may block, and returns its count. */
  int read(Body<Integer, IOException> read) throws IOException {
    int count;
    beforeRead(Thread.currentThread());
    try {
      count = read.run();
    } catch (Throwable failure) {
      endWait();
      throw failure;
    }
    afterRead(count);
    return count;
  }

  /** Called before the container reads a form of that length, which is negative if unknown. */
  synchronized void beforeForm(long length) {
    beforeRead(Thread.currentThread());
    if (upload != null) {
      upload.expectForm(length);
    }
  }

  /** Called before a wait for the body, by the thread that may block, or null for a listener. */
  synchronized void beforeRead(@Nullable Thread reader) {
    if (upload == null && ticket != null && !isOver()) {
      upload = new Upload(entrance.scheduler::now);
      entrance.readers.add(this);
    }
    if (upload != null) {
      upload.beginWait(reader);
    }
  }

  /** All that follows a failed read: a request with no body to come needs no new place. */
  synchronized void endWait() {
    if (upload != null) {
      upload.endWait(0);
    }
  }

  /** Called after a wait that ended well. If the request was turned out, it must enter again. */
  void afterRead(int bytes) {
    synchronized (this) {
      if (upload != null) {
        upload.endWait(bytes);
      }
      if (!wasEverTurnedOut) {
        hasRead |= bytes > 0;
        return;
      }
    }
    entering.lock();
    try {
      enterAgainIfOut();
      synchronized (this) {
        hasRead |= bytes > 0;
        if (!threads.contains(Thread.currentThread())) {
          return;
        }
      }
      // Another thread may have replaced the ticket that this one joined.
      ticket().attach();
    } finally {
      entering.unlock();
    }
  }

  boolean turnOutIfSilent() {
    Gate.Ticket lost;
    synchronized (this) {
      if (isTurnedOut || upload == null || !upload.isSilent(!threads.isEmpty())) {
        return false;
      }
      isTurnedOut = true;
      wasEverTurnedOut = true;
      entrance.readers.remove(this);
      lost = ticket();
    }
    lost.close();
    return true;
  }

  /**
   * It may hold a lock by now, so it waits for a full band to empty only where a client's retry
   * could repeat its work.
   */
  private void enterAgainIfOut() {
    boolean mayHaveActed;
    synchronized (this) {
      if (!isTurnedOut || isOver()) {
        return;
      }
      mayHaveActed = hasRead;
    }
    Gate.Refused earlierRefusal = refusal;
    if (earlierRefusal != null) {
      throw earlierRefusal;
    }
    // Whoever turned it out may not have closed this yet, and inside a ticket nobody waits.
    ticket().close();
    try {
      ticket =
          mayHaveActed
              ? entrance.enterWhenFree(priority(), flow)
              : entrance.enter(priority(), flow);
    } catch (Gate.Refused refused) {
      refusal = refused;
      throw refused;
    }
    boolean hasJoined;
    boolean isOver;
    synchronized (this) {
      isTurnedOut = false;
      entrance.readers.add(this);
      hasJoined = threads.contains(Thread.currentThread());
      isOver = isOver();
    }
    if (isOver) {
      end();
    } else if (!hasJoined) {
      ticket().detach();
    }
  }

  /** Returns why it could not enter again, if so. */
  Gate.@Nullable Refused refusal() {
    return refusal;
  }

  private final class Completion implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      complete();
    }

    @Override
    public void onError(AsyncEvent event) {}

    @Override
    public void onTimeout(AsyncEvent event) {}

    /** Each new async cycle drops the listeners. */
    @Override
    public void onStartAsync(AsyncEvent event) {
      event.getAsyncContext().addListener(this);
      awaited = event.getAsyncContext();
    }
  }
}
