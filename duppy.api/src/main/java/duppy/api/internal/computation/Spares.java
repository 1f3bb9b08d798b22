package duppy.api.internal.computation;

import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.thread.Blocking;
import duppy.api.internal.thread.EngineThread;
import duppy.api.internal.thread.Host;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** Carriers for the first slice of {@code run}, whose caller may be virtual or hold a monitor. */
public final class Spares {
  private static final long KEEP_ALIVE_NANOS = 10 * Nanos.SECOND;

  private final Core core;
  private final Deque<Spare> idle = new ConcurrentLinkedDeque<>();

  public Spares(Core core) {
    this.core = core;
  }

  /** Resumes {@code strand} on a spare carrier, and blocks until it parks or ends. */
  @Nullable Fiber<?> resume(Strand strand) {
    Slice slice = new Slice(strand);
    Spare spare = idle.pollFirst();
    if (spare == null) {
      core.crew.start(new Spare(slice).thread);
    } else {
      spare.mailbox = slice;
      core.host.unpark(spare.thread);
    }
    Blocking.until(core.host, slice::isDone);
    if (slice.state() == FutureTask.State.FAILED) {
      throw new IllegalStateException("Could not start a computation", slice.exceptionNow());
    }
    return slice.resultNow();
  }

  /** After a stop, makes the idle ones look up and leave. */
  public void wakeAll() {
    idle.forEach(spare -> core.host.unpark(spare.thread));
  }

  private final class Slice extends FutureTask<@Nullable Fiber<?>> {
    private final Thread caller = Thread.currentThread();

    Slice(Strand strand) {
      super(() -> strand.resume(null));
    }

    @Override
    protected void done() {
      core.host.unpark(caller);
    }
  }

  private final class Spare {
    final EngineThread thread = core.crew.create(Host.Role.SPARE, null, _ -> work());
    volatile @Nullable Slice mailbox;

    Spare(Slice first) {
      mailbox = first;
    }

    private void work() {
      long leaveAtNanos = Nanos.NEVER;
      while (true) {
        if (runMailbox()) {
          leaveAtNanos = core.host.nowNanos() + KEEP_ALIVE_NANOS;
          idle.addFirst(this);
        } else if (core.lifecycle.isClosed() || core.host.nowNanos() >= leaveAtNanos) {
          if (idle.remove(this)) {
            return;
          }
          // A caller has taken this spare, and its slice is on the way.
          Blocking.until(core.host, () -> mailbox != null);
        } else {
          Thread.interrupted();
          core.host.park(leaveAtNanos, Host.Pause.IDLE);
        }
      }
    }

    private boolean runMailbox() {
      Slice slice = mailbox;
      if (slice == null) {
        return false;
      }
      mailbox = null;
      slice.run();
      return true;
    }
  }
}
