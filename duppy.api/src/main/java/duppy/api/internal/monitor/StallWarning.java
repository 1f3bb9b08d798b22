package duppy.api.internal.monitor;

import duppy.api.RunningTask;
import duppy.api.Stall;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.RateLimit;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** The default {@code onStall}: a rate-limited warning that says what to change. */
public final class StallWarning implements Consumer<Stall<?>> {
  private static final int MOST_HOLDERS = 3;
  private static final int MOST_FRAMES = 24;

  private final Platform platform;
  private final RateLimit limit = new RateLimit();
  private int unreported;

  public StallWarning(Platform platform) {
    this.platform = platform;
  }

  @Override
  public void accept(Stall<?> stall) {
    if (!limit.allows(platform.nowNanos())) {
      unreported++;
      return;
    }
    StringBuilder text = new StringBuilder(headline(stall));
    if (unreported > 0) {
      text.append(" (").append(unreported).append(" more stalls since the last warning.)");
      unreported = 0;
    }
    for (RunningTask<?> holder : stall.holders().stream().limit(MOST_HOLDERS).toList()) {
      text.append("\n  ").append(Log.oneLine(holder.priority() + " on " + holder.thread()));
      holder.stack().stream()
          .limit(MOST_FRAMES)
          .forEach(frame -> text.append("\n    at ").append(frame));
    }
    Log.write(Level.WARNING, text.toString(), null);
  }

  private static String headline(Stall<?> stall) {
    long millis = stall.duration().toMillis();
    return switch (stall.kind()) {
      case WORKER ->
          ("A task of priority %s has held a worker for %d ms. Classify work that blocks or runs"
                  + " long as THREADED, or move that part into call(threadedPriority, ...); on the"
                  + " threads pool, put it inside unlocked(...).")
              .formatted(stall.priority(), millis);
      case BUDGET ->
          ("All %d blocking slots have been held for %d ms while Threaded tasks wait. Raise"
                  + " maxBlocking, use reserveBlocking() for long-lived tasks, or wait in a"
                  + " computation, which holds no slot.")
              .formatted(stall.holders().size(), millis);
      case DEADLOCK ->
          ("A cycle of %d mutexes has been deadlocked for %d ms. Acquire them in one order"
                  + " everywhere.")
              .formatted(stall.holders().size(), millis);
    };
  }
}
