package duppy.api.internal.runner;

import duppy.api.internal.band.TimeShare;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.PriorityLevel;
import org.jspecify.annotations.Nullable;

/**
 * Charges the time of one runner's jobs to their bands and tickets. The runner's thread uses it,
 * and so does the code that it runs.
 */
public final class TimeCharges {
  private final Platform platform;
  private final RoundClock rounds;

  /** The band that counts the job as running. */
  private @Nullable TimeShare began;

  private @Nullable TimeShare share;
  private @Nullable Payer payer;
  private long sinceNanos;

  /** Whether the job is timed by the real clock, as it is if anybody paid from its start. */
  private boolean isExact;

  /** Whether the job was seen to be blocked since it was last charged. */
  private volatile boolean wasBlocked;

  TimeCharges(Platform platform, RoundClock rounds) {
    this.platform = platform;
    this.rounds = rounds;
  }

  void begin(PriorityLevel level) {
    TimeShare own = shareOf(level);
    if (own != null) {
      own.jobBegan();
      began = share = own;
      sinceNanos = platform.nowNanos();
      isExact = true;
    }
  }

  /** Called before the job's code runs. */
  public void beginWith(@Nullable Payer first) {
    if (first != null && !isExact) {
      sinceNanos = platform.nowNanos();
      isExact = true;
    }
    payer = first;
  }

  /** From now on, the job's time goes to the band of {@code level} and to {@code next}. */
  @SuppressWarnings("ReferenceEquality")
  public void change(PriorityLevel level, @Nullable Payer next) {
    TimeShare nextShare = shareOf(level);
    if (nextShare != share || next != payer) {
      settle(false);
      share = nextShare;
      payer = next;
    }
  }

  /** Called by the event thread. If that job has just ended, the next is taken for it. */
  public void noteBlocked() {
    wasBlocked = true;
  }

  void end() {
    if (isExact || share != null || payer != null) {
      settle(true);
      began = share = null;
      payer = null;
      isExact = false;
    } else if (wasBlocked) {
      wasBlocked = false;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void settle(boolean isEnd) {
    long now = isExact ? platform.nowNanos() : rounds.nowNanos();
    long nanos = Math.max(0, now - sinceNanos);
    sinceNanos = now;
    TimeShare ended = isEnd ? began : null;
    if (share != null && share != ended && nanos > 0) {
      share.charge(nanos, now, false);
    }
    if (ended != null) {
      ended.charge(share == ended ? nanos : 0, now, true);
    }
    if (payer != null && nanos > 0) {
      payer.charge(nanos);
      if (!wasBlocked) {
        payer.noteComputed(nanos, now);
      }
    }
    if (wasBlocked) {
      wasBlocked = false;
    }
  }

  private static @Nullable TimeShare shareOf(PriorityLevel level) {
    return level.band == null ? null : level.band.time(level.execution);
  }
}
