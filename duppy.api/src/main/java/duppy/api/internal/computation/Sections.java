package duppy.api.internal.computation;

import duppy.api.Body;
import duppy.api.Execution;
import duppy.api.internal.cancel.PlainThread;
import duppy.api.internal.cancel.Regions;
import duppy.api.internal.cancel.Shield;
import duppy.api.internal.jdk.VirtualThreads;
import duppy.api.internal.queue.Job;
import duppy.api.internal.runner.RunState;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.support.FullStack;
import duppy.api.internal.task.Tasks;
import org.jspecify.annotations.Nullable;

/** The three sections that change the rules for a stretch of code: blocking, unlocked, shielded. */
public final class Sections {
  /** Set while a thread that cannot park is inside {@code blocking}. */
  private static final ThreadLocal<@Nullable Boolean> BLOCKING = new ThreadLocal<>();

  private Sections() {}

  public static boolean isCallerBlocking() {
    return blocksForOthers(Parkable.ofCaller());
  }

  static boolean isBlocking(@Nullable Parkable caller) {
    return caller != null ? caller.blocking : BLOCKING.get() != null;
  }

  /**
   * Returns whether the caller blocks in a call that waits only if others make it. A Threaded task
   * does, or such a call would fail only under load. Parking as such stays refused to it.
   */
  static boolean blocksForOthers(@Nullable Parkable caller) {
    Runner runner = caller == null ? Runner.current() : null;
    Job job = runner == null || !runner.isInJob() ? null : runner.running();
    return isBlocking(caller) || (job != null && job.level.execution == Execution.THREADED);
  }

  public static <T extends @Nullable Object, X extends Exception> T blocking(Body<T, X> function)
      throws X {
    Parkable caller = Parkable.ofCaller();
    if (isBlocking(caller)) {
      return function.run();
    }
    setBlocking(caller, true);
    try {
      return function.run();
    } finally {
      setBlocking(caller, false);
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T unlocked(
      RunState state, Body<T, X> function) throws X {
    Runner runner = Runner.current(state);
    if (runner == null || !runner.unlock()) {
      return function.run();
    }
    Parkable caller = Parkable.ofCaller();
    if (caller != null) {
      caller.unlocked = true;
    }
    try {
      return function.run();
    } finally {
      if (caller != null) {
        caller.unlocked = false;
      }
      // It may have parked and moved. The hook may block, and must return on the same runner.
      try (var _ = VirtualThreads.pin()) {
        Runner present = Runner.current(state);
        if (present != null) {
          present.relock();
        }
      }
    }
  }

  public static <T extends @Nullable Object, X extends Exception> T shielded(
      Parking parking, Tasks own, long limitNanos, Body<T, X> function) throws X {
    FullStack.requireRoom();
    if (limitNanos == 0) {
      return function.run();
    }
    Parkable caller = Parkable.ofCaller();
    Regions regions = caller != null ? caller.openRegions() : parking.regionsOf(null);
    Tasks tasks = caller != null ? caller.tasks() : own;
    try {
      return Shield.run(regions, tasks.dispatcher(), tasks.platform(), limitNanos, function);
    } finally {
      PlainThread.forgetIfIdle(regions);
    }
  }

  private static void setBlocking(@Nullable Parkable caller, boolean blocking) {
    if (caller != null) {
      caller.blocking = blocking;
    } else if (blocking) {
      BLOCKING.set(true);
    } else {
      BLOCKING.remove();
    }
  }
}
