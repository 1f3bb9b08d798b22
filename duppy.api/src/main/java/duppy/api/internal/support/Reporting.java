package duppy.api.internal.support;

import java.util.function.Consumer;

/** Housekeeping that only reports, so that each of its steps is a {@link FullHeap#report}. */
public final class Reporting implements Housekeeping {
  private static final Consumer<Reporting> KEEP = Reporting::keepNow;
  private static final Consumer<Reporting> OBSERVE = Reporting::observeNow;

  private final Housekeeping work;

  // The step's arguments. Only the event thread uses them.
  private long nowNanos;
  private boolean saturated;

  public Reporting(Housekeeping work) {
    this.work = work;
  }

  @Override
  public void keep(long nowNanos) {
    this.nowNanos = nowNanos;
    report(KEEP);
  }

  private void keepNow() {
    work.keep(nowNanos);
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    this.nowNanos = nowNanos;
    this.saturated = saturated;
    report(OBSERVE);
  }

  private void observeNow() {
    work.observe(nowNanos, saturated);
  }

  private void report(Consumer<Reporting> step) {
    if (!FullHeap.report(step, this)) {
      FullHeap.pause();
    }
  }

  @Override
  public boolean isPending() {
    return work.isPending();
  }

  @Override
  public long longestPauseNanos() {
    return work.longestPauseNanos();
  }

  @Override
  public boolean needsEveryRound() {
    return work.needsEveryRound();
  }
}
