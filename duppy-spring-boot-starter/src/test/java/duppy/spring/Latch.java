package duppy.spring;

import java.util.concurrent.Semaphore;

/** Keeps handlers and jobs inside their gates for as long as a test likes. */
final class Latch {
  private final Semaphore arrivals = new Semaphore(0);
  private final Semaphore departures = new Semaphore(0);

  void pass() {
    arrivals.release();
    departures.acquireUninterruptibly();
  }

  void awaitArrivals(int count) throws InterruptedException {
    arrivals.acquire(count);
  }

  void release(int count) {
    departures.release(count);
  }
}
