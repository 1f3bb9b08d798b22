package duppy.api.internal.runner;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls the user's listeners on the reporter thread. */
public record Reporter(BackgroundQueue queue, @Nullable Consumer<? super String> log) {
  private static final int MOST_QUEUED = 1024;

  /** Drops the notification, and returns false, if the listeners have fallen far behind. */
  public boolean report(Runnable notification) {
    boolean hasRoom = queue.size() < MOST_QUEUED;
    if (hasRoom) {
      queue.add(new Notification(notification));
    }
    return hasRoom;
  }

  public void log(String message) {
    if (log != null) {
      report(() -> log.accept(message));
    }
  }

  /** Not a lambda, which a full heap could break for every later report. */
  private record Notification(Runnable body) implements OnDemandPool.Work {
    @Override
    public void run(Runner runner) {
      body.run();
    }
  }
}
