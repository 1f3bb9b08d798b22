package duppy.api.internal.runner;

import duppy.api.internal.platform.Platform;
import duppy.api.internal.platform.SpinLock;
import duppy.api.internal.support.Nanos;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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

  private final ThreadRegistry threads;
  private final Platform.Role role;
  private final long keepAliveNanos;
  private final SpinLock lock = new SpinLock();
  private final AtomicInteger size = new AtomicInteger();

  /** The most recently used, whose stack is warm. The rest link from it, which takes no memory. */
  private @Nullable Member idle;

  public OnDemandPool(ThreadRegistry threads, Platform.Role role) {
    platform = threads.context.platform();
    this.threads = threads;
    this.role = role;
    boolean reused = role != Platform.Role.UNWINDER && role != Platform.Role.REPORTER;
    // In virtual time a deadline would make the clock run on before a deadlock shows.
    keepAliveNanos = !reused ? 0 : platform.isRealTime() ? 10 * Nanos.SECOND : Nanos.NEVER;
  }

  public int size() {
    return size.get();
  }

  /** Returns false if no thread is idle. */
  public boolean executeIfIdle(Work work) {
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
    }
    return member != null;
  }

  /** Throws as {@link ThreadRegistry#start} does. */
  public void execute(Work work) {
    if (executeIfIdle(work)) {
      return;
    }
    Member member = new Member();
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
  public void shrinkTo(int most) {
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

  private final class Member implements Consumer<Runner> {
    final EngineThread thread = threads.create(role, this);
    @Nullable Member nextIdle;
    volatile @Nullable Work work;
    volatile boolean dismissed;

    @Override
    public void accept(Runner runner) {
      long leaveAtNanos = Nanos.NEVER;
      while (!dismissed) {
        if (work != null) {
          runWork(runner);
          leaveAtNanos =
              threads.context.state().isStopping()
                  ? 0
                  : Nanos.after(platform.nowNanos(), keepAliveNanos);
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
