package duppy.web.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One flood of one shop: a quiet time, the flood, and the wait for its backlog. Prices are asked on
 * a schedule throughout, and timed from when they were due, so a stalled shop hides no delay.
 */
final class Run {
  private static final long PRICE_INTERVAL_NANOS = MILLISECONDS.toNanos(25);

  private static final Executor AT_ONCE = ForkJoinPool.commonPool();

  /** A client that was refused comes back a second later. */
  private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(1, SECONDS);

  private final ShopClient shop;
  private final Flood flood;
  private final long floodStartNanos;
  private final long floodEndNanos;
  private final Recording recording;
  private final long originNanos = System.nanoTime();

  /** Guarded by this. No report is begun after it has been cleared. */
  private boolean isFlooding;

  private int reportsSent;
  private volatile @Nullable Throwable unanswered;

  Run(ShopClient shop, Flood flood, Duration quiet, Duration length) {
    this.shop = shop;
    this.flood = flood;
    floodStartNanos = quiet.toNanos();
    floodEndNanos = floodStartNanos + length.toNanos();
    recording = new Recording(floodStartNanos, floodEndNanos);
  }

  /**
   * Returns when every request has its answer, also after a stop, so that the next run has the
   * machine to itself. It calls {@code progress} at each step of the chart, and at the end.
   *
   * @throws IOException if a request got no answer at all
   */
  void perform(BooleanSupplier isStopped, Consumer<Recording.Figures> progress)
      throws IOException, InterruptedException {
    try {
      for (int turn = 0; ; turn++) {
        long dueNanos = turn * PRICE_INTERVAL_NANOS;
        sleepUntil(dueNanos);
        if (unanswered != null) {
          throw new IOException("a request got no answer", unanswered);
        }
        boolean isOver = isStopped.getAsBoolean() || dueNanos >= floodEndNanos;
        setFlooding(!isOver && dueNanos >= floodStartNanos);
        if (!isOver || recording.hasPendingReports()) {
          var _ = record(recording.price(dueNanos), shop.ask(ShopClient.pricePath(turn)));
        } else if (!recording.hasPendingPrices()) {
          progress.accept(recording.figures(nowNanos()));
          return;
        }
        if (turn > 0 && dueNanos % Recording.STEP_NANOS == 0) {
          progress.accept(recording.figures(nowNanos()));
        }
      }
    } finally {
      setFlooding(false);
    }
  }

  private synchronized void setFlooding(boolean floods) {
    boolean begins = floods && !isFlooding;
    isFlooding = floods;
    // On another thread, so that no price is sent late while the clients connect.
    for (int client = 0; begins && client < flood.clients(); client++) {
      AT_ONCE.execute(this::askForReport);
    }
  }

  private void askForReport() {
    Recording.Request request;
    String path;
    synchronized (this) {
      if (!isFlooding) {
        return;
      }
      request = recording.report(nowNanos());
      path = flood.path(reportsSent++);
    }
    var _ =
        record(request, shop.ask(path))
            .thenAccept(answer ->
                (answer.isServed() ? AT_ONCE : AFTER_A_PAUSE).execute(this::askForReport));
  }

  private CompletableFuture<ShopClient.Answer> record(
      Recording.Request request, CompletableFuture<ShopClient.Answer> asked) {
    return asked.whenComplete((answer, failure) -> {
      if (failure == null) {
        recording.end(request, answer.endNanoTime() - originNanos, answer.isServed());
      } else {
        unanswered = failure;
      }
    });
  }

  private void sleepUntil(long dueNanos) throws InterruptedException {
    // A sleep of no length, as in a run that is behind its schedule, misses an interrupt.
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    NANOSECONDS.sleep(dueNanos - nowNanos());
  }

  private long nowNanos() {
    return System.nanoTime() - originNanos;
  }
}
