package duppy.benchmarks.gate;

import duppy.benchmarks.harness.Verify;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Offers requests on a schedule, and hands each to the tallies when it ends. It keeps none. */
final class Round {
  private static final int TIMES_SLOWER = 10;

  /** Hears of requests as they end, on their threads. */
  interface Tally {
    void ended(Request request, Request.End end);
  }

  private final Bottleneck bottleneck;
  private final Limiter limiter;
  private final Pool pool;
  private final List<Clients> clients;
  private final Window slow;
  private final List<Tally> tallies;
  private final long[] offered;
  private final LongAdder ended = new LongAdder();
  private final long beganNanos = System.nanoTime();
  private volatile boolean isOver;

  /** Work that begins in {@code slow} costs ten times as much. */
  Round(
      Bottleneck bottleneck,
      Limiter limiter,
      List<Clients> clients,
      Window slow,
      Tally... tallies) {
    this.bottleneck = bottleneck;
    this.limiter = limiter;
    this.clients = clients;
    this.slow = slow;
    this.tallies = List.of(tallies);
    pool = limiter.newPool(bottleneck.size);
    offered = new long[clients.size()];
  }

  /**
   * Offers all that is due before then. One that is overdue is still timed from when it was due.
   */
  void offerUntil(long endNanos) {
    for (int next = soonest(); dueNanos(next) < endNanos; next = soonest()) {
      Clients from = clients.get(next);
      String flow = from.flows().get((int) (offered[next] % from.flows().size()));
      sleepUntil(beganNanos + dueNanos(next));
      limiter.offer(new Request(this, from, flow, dueNanos(next)));
      offered[next]++;
    }
    sleepUntil(beganNanos + endNanos);
  }

  /** Work that has not begun costs nothing from now on. A request that was lost fails the round. */
  void finish() {
    isOver = true;
    Verify.reaches("requests that ended", Arrays.stream(offered).sum(), ended::sum);
  }

  private int soonest() {
    int soonest = 0;
    for (int i = 1; i < offered.length; i++) {
      soonest = dueNanos(i) < dueNanos(soonest) ? i : soonest;
    }
    return soonest;
  }

  private long dueNanos(int index) {
    return offered[index] * clients.get(index).periodNanos();
  }

  long elapsedNanos() {
    return System.nanoTime() - beganNanos;
  }

  Window since(long nanoTime) {
    return new Window(nanoTime - beganNanos, elapsedNanos());
  }

  boolean isOver() {
    return isOver;
  }

  int slowdown() {
    if (isOver) {
      return 0;
    }
    return slow.contains(elapsedNanos()) ? TIMES_SLOWER : 1;
  }

  void work(Request request) {
    bottleneck.use(request, pool);
  }

  void end(Request request, Request.End end) {
    tallies.forEach(tally -> tally.ended(request, end));
    ended.increment();
  }

  static void sleepUntil(long nanoTime) {
    for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }
}
