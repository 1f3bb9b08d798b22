package duppy.api.internal.computation;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An ordinary virtual thread, which takes turns with the thread that resumes it. */
final class PortableStrand implements Strand {
  // NEW | PARKED -> RUNNING     by the resumer, which then waits
  // RUNNING -> PARKED | ENDED   by the body
  private static final int NEW = 0;
  private static final int RUNNING = 1;
  private static final int PARKED = 2;
  private static final int ENDED = 3;

  private final Thread thread;
  private volatile int state;

  /** Written before {@code state} becomes RUNNING. */
  private @Nullable Thread resumer;

  PortableStrand(Runnable body) {
    thread =
        VirtualThreads.unstarted(
            Thread.ofVirtual(),
            () -> {
              try {
                body.run();
              } finally {
                handBack(ENDED);
              }
            });
  }

  @Override
  public boolean resume() {
    boolean first = state == NEW;
    resumer = Thread.currentThread();
    state = RUNNING;
    if (first) {
      thread.start();
    } else {
      LockSupport.unpark(thread);
    }
    sleepWhile(RUNNING);
    return state == PARKED;
  }

  @Override
  public boolean park() {
    handBack(PARKED);
    sleepWhile(PARKED);
    return true;
  }

  @Override
  public Thread thread() {
    return thread;
  }

  private void handBack(int outcome) {
    Thread waiting = resumer;
    state = outcome;
    LockSupport.unpark(waiting);
  }

  private void sleepWhile(int unwanted) {
    boolean interrupted = false;
    while (state == unwanted) {
      interrupted |= Thread.interrupted();
      LockSupport.park(this);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
