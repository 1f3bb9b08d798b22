package duppy.api.internal.monitor;

import duppy.api.RunningTask;
import duppy.api.internal.platform.Platform;
import duppy.api.internal.queue.Job;
import duppy.api.internal.runner.Reporter;
import duppy.api.internal.runner.Runner;
import duppy.api.internal.runner.ThreadRegistry;
import duppy.api.internal.support.Housekeeping;
import duppy.api.internal.support.Log;
import duppy.api.internal.support.Nanos;
import duppy.api.internal.support.RateLimit;
import duppy.api.internal.task.Ticker;
import duppy.api.internal.worker.Shared;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Says why a tick was late. While any tick is due, the event thread notes in each round what holds
 * the workers, and a tick that starts late is reported with the notes of its wait.
 */
public final class LateTicks implements Ticker.Observer, Housekeeping {
  private static final long LEAST_LATENESS_NANOS = 5 * Nanos.MILLI;
  private static final int MOST_HOLDS = 512;
  private static final int MOST_HOLDERS = 3;
  private static final int MOST_FRAMES = 12;

  /** After a start, a JVM loads classes on the workers, and no rank could mend that. */
  private static final long WARM_UP_NANOS = Nanos.SECOND;

  /** Taking a stack stops its thread, so a round takes few. */
  private static final int STACKS_PER_ROUND = 2;

  /** A body with its stack, or else any number of short ones of one priority. */
  private record Holder(Object priority, @Nullable String thread, List<StackTraceElement> stack) {}

  /** A time for which one holder was seen on one runner, in round after round. */
  private static final class Hold {
    final long fromNanos;
    Holder holder;
    long toNanos;
    int jobCount;
    boolean isOneJob = true;

    Hold(Holder holder, long fromNanos) {
      this.holder = holder;
      this.fromNanos = fromNanos;
    }
  }

  private final Shared shared;
  private final ThreadRegistry threads;

  private final Reporter reporter;

  private final RateLimit limit = new RateLimit();
  private final AtomicInteger due = new AtomicInteger();
  private final AtomicInteger unreported = new AtomicInteger();

  /** The newest last. Guarded by this, as are the holds themselves. */
  private final Deque<Hold> holds = new ArrayDeque<>();

  /** Ticks that were due before this are not reported. */
  private volatile long warmAtNanos;

  // Used by the event thread alone.
  private Map<Runner, Hold> lastRound = Map.of();
  private long lastRoundNanos;

  public LateTicks(Shared shared, ThreadRegistry threads, Reporter reporter) {
    this.shared = shared;
    this.threads = threads;
    this.reporter = reporter;
  }

  /** Called just before the workers start. */
  public void starting() {
    warmAtNanos = shared.platform().isRealTime() ? shared.platform().nowNanos() + WARM_UP_NANOS : 0;
  }

  @Override
  public void countDue(int change) {
    due.addAndGet(change);
  }

  /** A tick may wait for a slot while every worker sleeps, and so would the event thread. */
  @Override
  public void queued() {
    if (needsEveryRound()) {
      shared.waker().ensureAlert();
    }
  }

  @Override
  public boolean needsEveryRound() {
    return due.get() > 0
        && shared.chooser().ranksWaitingForSlots() != 0
        && limit.isOpen(shared.platform().nowNanos());
  }

  @Override
  public void observe(long nowNanos, boolean saturated) {
    if (due.get() <= 0 || !limit.isOpen(nowNanos)) {
      lastRound = Map.of();
      return;
    }
    boolean slotsAreShort = shared.chooser().ranksWaitingForSlots() != 0;
    Map<Runner, Hold> round = new HashMap<>();
    int stacks = 0;
    for (Runner runner : threads.runners()) {
      int jobCount = runner.jobCount();
      Job job = runner.running();
      if (job != null
          && (runner.duty != null || (slotsAreShort && runner.role == Platform.Role.AUXILIARY))) {
        Hold last = lastRound.get(runner);
        boolean sameJob = last != null && last.jobCount == jobCount;
        Holder holder =
            last != null && sameJob ? last.holder : new Holder(job.priority, null, List.of());
        if (sameJob && holder.thread == null && stacks++ < STACKS_PER_ROUND) {
          holder = runner.describe().map(LateTicks::holderOf).orElse(holder);
        }
        round.put(runner, note(last, sameJob, holder, jobCount, nowNanos));
      }
    }
    lastRound = round;
    lastRoundNanos = nowNanos;
  }

  private static Holder holderOf(RunningTask<Object> body) {
    return new Holder(
        body.priority(), body.thread(), Dump.belowSleep(body.stack()).limit(MOST_FRAMES).toList());
  }

  /** It compares priorities by identity, since {@code equals} is user code. */
  @SuppressWarnings("ReferenceEquality")
  private synchronized Hold note(
      @Nullable Hold last, boolean sameJob, Holder holder, int jobCount, long nowNanos) {
    Hold hold = last;
    if (last != null && sameJob && last.isOneJob) {
      // Its stack may have been taken only now.
      last.holder = holder;
    }
    boolean goesOn =
        last != null
            && (last.holder == holder
                || (!sameJob
                    && last.holder.thread == null
                    && last.holder.priority == holder.priority));
    if (hold == null || !goesOn) {
      hold = new Hold(holder, last == null ? nowNanos : lastRoundNanos);
      holds.add(hold);
      if (holds.size() > MOST_HOLDS) {
        holds.remove();
      }
    } else {
      hold.isOneJob &= sameJob;
    }
    hold.toNanos = nowNanos;
    hold.jobCount = jobCount;
    return hold;
  }

  @Override
  public void ticked(
      Object priority, long periodNanos, long deadlineNanos, long freeNanos, long beganNanos) {
    long lateness = beganNanos - deadlineNanos;
    if (lateness < Math.max(LEAST_LATENESS_NANOS, periodNanos / 2) || deadlineNanos < warmAtNanos) {
      return;
    }
    if (!limit.allows(beganNanos)) {
      unreported.incrementAndGet();
      return;
    }
    int earlier = unreported.getAndSet(0);
    reporter.report(() -> {
      String why = explain(deadlineNanos, freeNanos, beganNanos);
      threads.context.tracer().tickWasLate(priority, lateness, periodNanos, why);
      String message =
          Log.oneLine(
                  "A tick of priority %s and period %s was %d ms late."
                      .formatted(priority, Duration.ofNanos(periodNanos), lateness / Nanos.MILLI))
              + (earlier == 0 ? " " : " (" + earlier + " more were late since the last report.) ")
              + why;
      Log.write(System.Logger.Level.WARNING, message, null);
      reporter.log(message);
    });
  }

  private String explain(long deadlineNanos, long freeNanos, long beganNanos) {
    if (freeNanos - deadlineNanos > beganNanos - freeNanos) {
      return "The tick before it ended "
          + (freeNanos - deadlineNanos) / Nanos.MILLI
          + " ms past its deadline.";
    }
    Map<Holder, Long> held = new LinkedHashMap<>();
    for (Span span : spansWithin(deadlineNanos, beganNanos)) {
      held.merge(span.holder, span.nanos, Long::sum);
    }
    if (held.isEmpty()) {
      return "No body was seen holding a worker meanwhile. Look for a pause of the collector, or a"
          + " machine with no core to spare.";
    }
    StringBuilder text = new StringBuilder("Meanwhile the workers were held by:");
    held.entrySet().stream()
        .sorted(Map.Entry.<Holder, Long>comparingByValue().reversed())
        .limit(MOST_HOLDERS)
        .forEach(entry -> {
          Holder holder = entry.getKey();
          String who =
              holder.priority + (holder.thread == null ? " in short runs" : " on " + holder.thread);
          text.append("\n  ").append(Log.oneLine(who));
          text.append(", seen for ")
              .append(Math.max(1, entry.getValue() / Nanos.MILLI))
              .append(" ms");
          holder.stack.forEach(frame -> text.append("\n    at ").append(frame));
        });
    return text.toString();
  }

  private record Span(Holder holder, long nanos) {}

  private synchronized List<Span> spansWithin(long fromNanos, long toNanos) {
    return holds.stream()
        .map(hold ->
            new Span(
                hold.holder, Math.min(toNanos, hold.toNanos) - Math.max(fromNanos, hold.fromNanos)))
        .filter(span -> span.nanos >= 0)
        .toList();
  }
}
