package duppy.api.internal.thread;

import duppy.api.internal.engine.Core;
import duppy.api.internal.worker.Worker;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread of a scheduler. All have the default stack size: a computation that was deep on
 * one carrier crashes the JVM if it is resumed on a smaller one.
 */
public final class EngineThread extends Thread {
  public final Seat seat;
  final Host.Role role;
  private final Consumer<Seat> body;

  /** Set when the body has returned; the thread ends without running anything else. */
  volatile boolean finished;

  EngineThread(
      Core core, String name, Host.Role role, @Nullable Worker worker, Consumer<Seat> body) {
    super(null, null, name, 0, false);
    this.role = role;
    this.body = body;
    seat = new Seat(core, this, role, worker);
    // These two can exist before start, when nothing should keep the JVM alive.
    setDaemon(role == Host.Role.SPARE || role == Host.Role.REPORTER);
    setContextClassLoader(core.settings.classLoader());
  }

  @Override
  public void run() {
    Core core = seat.core;
    core.host.threadBegan();
    try {
      body.accept(seat);
    } finally {
      finished = true;
      core.lifecycle.partyLeft();
      core.host.threadEnded();
    }
  }
}
