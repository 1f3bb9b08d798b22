package duppy.api.internal.runtime;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.SpinLock;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Threads of one role. It reuses an idle one or starts another, and idle ones leave in time. */
public final class OnDemandPool {
  /** Work for a thread of the pool. */
  public interface Work {
    void run(Runner runner);

    /** Called after {@link #run}, once the thread can be given other work. */
    default void threadIsIdle() {}
  }

  private final Platform platform;
  private final RunState state;
  private final ThreadRegistry threads;
  private final Platform.Role role;
  private final long keepAliveNanos;
  private final SpinLock lock = new SpinLock();
  private final AtomicInteger size = new AtomicInteger();

  /** The most recently used, whose stack is warm. The rest link from it, which takes no memory. */
  private @Nullable Member idle;

  public OnDemandPool(
      Platform platform, RunState state, ThreadRegistry threads, Platform.Role role) {
    this.platform = platform;
    this.state = state;
    this.threads = threads;
    this.role = role;
    boolean reused = role == Platform.Role.AUXILIARY || role == Platform.Role.SPARE;
    // In virtual time a deadline would make the clock run on before a deadlock shows.
    keepAliveNanos = !reused ? 0 : platform.isRealTime() ? 10 * Nanos.SECOND : Nanos.NEVER;
  }

  /** Throws as {@link ThreadRegistry#start} does. */
  public void execute(Work work) {
    lock.lock();
    Member member = idle;
    if (member != null) {
      idle = member.nextIdle;
      member.nextIdle = null;
    }
    lock.unlock();
    if (member != null) {
      member.work = work;
      platform.unpark(member.thread);
      return;
    }
    member = new Member();
    member.work = work;
    size.incrementAndGet();
    try {
      threads.start(member.thread);
    } catch (Throwable noThread) {
      size.decrementAndGet();
      throw noThread;
    }
  }

  /** Ends idle threads until there are {@code most} threads, or none is idle. */
  void shrinkTo(int most) {
    while (size.get() > most) {
      lock.lock();
      Member surplus = size.get() > most ? idle : null;
      if (surplus != null) {
        dismissIfIdle(surplus);
      }
      lock.unlock();
      if (surplus == null) {
        return;
      }
      platform.unpark(surplus.thread);
    }
  }

  /** Called under the lock. A member that is not listed has work on the way. */
  private void dismissIfIdle(Member member) {
    for (Member before = null, each = idle; each != null; before = each, each = each.nextIdle) {
      if (each.equals(member)) {
        if (before == null) {
          idle = member.nextIdle;
        } else {
          before.nextIdle = member.nextIdle;
        }
        size.decrementAndGet();
        member.dismissed = true;
        return;
      }
    }
  }

  private final class Member {
    final EngineThread thread = threads.create(role, null, this::loop);
    @Nullable Member nextIdle;
    volatile @Nullable Work work;
    volatile boolean dismissed;

    private void loop(Runner runner) {
      long leaveAtNanos = Nanos.NEVER;
      while (!dismissed) {
        if (work != null) {
          runWork(runner);
          leaveAtNanos = state.isStopping() ? 0 : Nanos.after(platform.nowNanos(), keepAliveNanos);
        } else if (platform.nowNanos() >= leaveAtNanos) {
          leaveAtNanos = Nanos.NEVER;
          lock.lock();
          dismissIfIdle(this);
          lock.unlock();
        } else {
          Thread.interrupted();
          platform.park(leaveAtNanos, Platform.Pause.IDLE);
        }
      }
    }

    private void runWork(Runner runner) {
      Work given = Objects.requireNonNull(work);
      work = null;
      given.run(runner);
      lock.lock();
      nextIdle = idle;
      idle = this;
      lock.unlock();
      given.threadIsIdle();
    }
  }
}
