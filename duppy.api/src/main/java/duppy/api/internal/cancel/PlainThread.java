package duppy.api.internal.cancel;

import duppy.api.internal.ivar.Cell;
import duppy.api.internal.wait.Wait;
import duppy.api.ivar.IVar;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread that cannot park, while it is in a region. */
public final class PlainThread implements Cancellable {
  private static final ThreadLocal<@Nullable PlainThread> CURRENT = new ThreadLocal<>();

  private final Regions regions = new Regions(this, true);
  private final Thread thread = Thread.currentThread();
  private volatile @Nullable Wait wait;

  private PlainThread() {}

  public static @Nullable PlainThread current() {
    return CURRENT.get();
  }

  /** Returns the caller's regions. Until {@link #forgetIfIdle}, it joins cells in that way. */
  public static Regions regionsOfCaller(Consumer<IVar<?>> cellWaiter) {
    PlainThread caller = CURRENT.get();
    if (caller == null) {
      caller = new PlainThread();
      CURRENT.set(caller);
      Cell.divertOutsideWaits(cellWaiter);
    }
    return caller.regions;
  }

  /** Leaves nothing on a thread that is in no region. */
  public static void forgetIfIdle(Regions regions) {
    if (regions.owner instanceof PlainThread && regions.isEmpty()) {
      CURRENT.remove();
      Cell.divertOutsideWaits(null);
    }
  }

  /** It may have been interrupted meanwhile, and so must look again. */
  @Override
  public void shieldFell() {
    if (wait != null) {
      LockSupport.unpark(thread);
    }
  }

  @Override
  public Cause ownCause() {
    return Cause.NONE;
  }

  @Override
  public Regions regions() {
    return regions;
  }

  @Override
  public @Nullable Wait currentWait() {
    return wait;
  }

  @Override
  public void setCurrentWait(@Nullable Wait awaited) {
    wait = awaited;
  }
}
