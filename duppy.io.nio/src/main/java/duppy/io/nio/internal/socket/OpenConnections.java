package duppy.io.nio.internal.socket;

import duppy.api.internal.library.SchedulerSupport;
import duppy.io.nio.Transport;
import duppy.io.nio.internal.scheduling.Scheduling;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The connections that one scheduler's listeners and connects gave out, and that are not closed. A
 * stop drops work that was to close them, so it closes those that it leaves to nobody.
 *
 * <p>Handing a connection on is a plain assignment, so its owner is not known. What is known is who
 * can still run: no job of the scheduler, but its ranked threads, and outside threads. A connection
 * is spared while any ranked thread lives, or an outside thread that has opened or used it. One
 * that is unreachable is never spared.
 */
public final class OpenConnections {
  private static final long LONGEST_PAUSE_MILLIS = 1_000;

  private final SchedulerSupport<?> support;
  private final AtomicLong numbers = new AtomicLong();
  private final AtomicBoolean awaitsStop = new AtomicBoolean();

  /** It has no lock for a ranked thread to hold, and an order that virtual time can replay. */
  private final Map<Long, Entry> open = new ConcurrentSkipListMap<>();

  private OpenConnections(SchedulerSupport<?> support) {
    this.support = support;
  }

  /**
   * Notes a connection that the caller has just opened. Returns null for a mock scheduler.
   *
   * @param handle what every user of the connection refers to, and {@code transport} does not
   */
  public static @Nullable Entry add(Scheduling<?> scheduling, Transport transport, Object handle) {
    SchedulerSupport<?> support = scheduling.supportIfAny();
    return support == null
        ? null
        : support
            .shared(OpenConnections.class, () -> new OpenConnections(support))
            .enter(scheduling, transport, handle);
  }

  private Entry enter(Scheduling<?> scheduling, Transport transport, Object handle) {
    Entry entry = new Entry(scheduling, transport, handle);
    entry.noteUse();
    open.put(entry.number, entry);
    if (!awaitsStop.get() && awaitsStop.compareAndSet(false, true)) {
      support.afterStop(this::afterStop);
    }
    return entry;
  }

  private void afterStop() {
    closeOrphans();
    if (!open.isEmpty()) {
      Thread.ofVirtual().name("duppy-orphans").start(this::outwaitHolders);
    }
  }

  /** Nothing tells of the end of a thread that is not one's own, so this looks now and then. */
  private void outwaitHolders() {
    try {
      for (long pause = 1; !open.isEmpty(); pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
        Thread.sleep(pause);
        closeOrphans();
      }
    } catch (InterruptedException unwanted) {
      // Whoever found this thread wants it gone. The holders can still close what they have.
    }
  }

  private void closeOrphans() {
    boolean hasRankedThreads = support.hasRankedThreads();
    for (Entry entry : open.values()) {
      if (entry.refersTo(null) || !(hasRankedThreads || entry.isHeldOutside())) {
        entry.close();
      }
    }
  }

  /** One open connection. Any thread may call it. */
  public final class Entry extends WeakReference<Object> {
    private final Long number = numbers.incrementAndGet();
    private final Scheduling<?> scheduling;
    private final Transport transport;
    private final AtomicReference<@Nullable Thread> outsider = new AtomicReference<>();
    private volatile boolean hasSeveralOutsiders;

    /** A reader and a writer may race on this, which only repeats a check. */
    private long lastUserId;

    private Entry(Scheduling<?> scheduling, Transport transport, Object handle) {
      super(handle);
      this.scheduling = scheduling;
      this.transport = transport;
    }

    /** Call this before a read or a write. It costs one comparison while the caller is the same. */
    public void noteUse() {
      Thread caller = Thread.currentThread();
      if (caller.threadId() != lastUserId) {
        lastUserId = caller.threadId();
        if (support.isOutsider()
            && !outsider.compareAndSet(null, caller)
            && !caller.equals(outsider.get())) {
          hasSeveralOutsiders = true;
        }
      }
    }

    /** Forgets the connection, because it is being closed. */
    public void remove() {
      open.remove(number);
    }

    private boolean isHeldOutside() {
      Thread holder = outsider.get();
      return hasSeveralOutsiders || (holder != null && holder.isAlive());
    }

    /** This closes what is under TLS, so the peer can tell that the stream was cut. */
    private void close() {
      remove();
      try {
        transport.close();
      } catch (IOException | RuntimeException failure) {
        scheduling.reportInPlace(failure);
      }
    }
  }
}
