package duppy.api.internal.runner;

import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A platform thread of a scheduler. All have the default stack size: a computation that was deep on
 * one carrier crashes the JVM if it is resumed on a smaller one.
 */
public final class EngineThread extends Thread {
  public final Runner runner;

  /** Set when the body has returned; the thread ends without running anything else. */
  volatile boolean finished;

  private final Consumer<EngineThread> body;

  EngineThread(String name, Function<Thread, Runner> newRunner, Consumer<EngineThread> body) {
    super(null, null, name, 0, false);
    this.body = body;
    runner = newRunner.apply(this);
  }

  @Override
  public void run() {
    body.accept(this);
  }
}
