package duppy.examples.computations;

import duppy.api.Condition;
import duppy.api.Scheduler;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/** A queue that any thread may fill, and whose takers hold no worker while they wait. */
public final class Mailbox<T> {
  private final Queue<T> letters = new ConcurrentLinkedQueue<>();
  private final Semaphore unclaimed = new Semaphore(0);
  private final Condition arrived;

  public Mailbox(Scheduler<?> scheduler) {
    arrived = scheduler.condition();
  }

  public void put(T letter) {
    letters.add(letter);
    unclaimed.release();
    arrived.signal();
  }

  public T take() {
    arrived.await(unclaimed::tryAcquire);
    return letters.remove();
  }
}
