package duppy.api.internal.admission;

import static duppy.api.internal.support.Nanos.MILLI;

import duppy.api.internal.queue.Job;
import duppy.api.internal.queue.Lane;
import duppy.api.internal.queue.ThreadJob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The four rules for Direct jobs on two workers, over plain lists that are searched whole. */
final class FourRules {
  /** A place away from its worker. It has a {@code waiter} if it is kept. */
  static final class Held {
    Place place;
    int worker;
    int rank;
    boolean isTask;
    boolean open;
    boolean opensAfterGrace;
    int guesses;
    FakeStretch waiter;
    int rounds;
  }

  /** Oldest first. */
  final List<Job> ready = new ArrayList<>();

  final List<Held> held = new ArrayList<>();
  private final Map<Integer, FakeStretch> unplaced = new HashMap<>();

  /** The rule that made the last choice. */
  String rule;

  Job onFloor;
  private boolean floorIsWanted;
  private boolean floorServedLine;
  private int mostUrgentLongWait = 64;
  private long floorBegan;
  private long pause;
  private long pausedUntil;
  private long nextStep;

  /** How many steps of 20 ms have begun since each job became ready. */
  private final Map<Job, Integer> steps = new HashMap<>();

  private long creditForLong = 50 * MILLI;
  private long creditForAll = 100 * MILLI;
  private long lastRound;
  private final long[] movingUntil = new long[64];

  void add(Job job) {
    ready.add(job);
    steps.put(job, 0);
    held.removeIf(each -> each.waiter != null && each.waiter.thread().equals(job.thread()));
  }

  Job take(int worker, boolean othersRun, long now) {
    openAfterGrace(now);
    List<Held> own = held.stream().filter(each -> each.worker == worker).toList();
    List<Job> accepted =
        ready.stream()
            .filter(job -> worker == 0 || job.level.rank > 0)
            .filter(job -> job instanceof ThreadJob || own.stream().noneMatch(each -> each.isTask))
            .toList();
    // Rule 1: only what is more urgent than every holder that is not open.
    List<Job> open =
        accepted.stream()
            .filter(job -> own.stream().allMatch(each -> each.open || job.level.rank < each.rank))
            .toList();
    Job job = starved(worker, accepted, open, now);
    job = job != null ? job : inOrder(open);
    job =
        job == null || rule.equals("order")
            ? likelyHolderOr(job, own, accepted, othersRun, now)
            : job;
    if (laneOf(job) == Lane.UNSTARTED && List.of("order", "past an open place").contains(rule)) {
      movingUntil[job.level.rank] = now + 500 * MILLI;
    }
    ready.remove(job);
    return job;
  }

  /** Rule 4. */
  private Job starved(int worker, List<Job> accepted, List<Job> open, long now) {
    if (!floorIsWanted || onFloor != null || now < pausedUntil) {
      return null;
    }
    boolean overdue = now - pausedUntil >= Math.min(100 * MILLI, 10 * pause);
    Job oldest =
        first(
            accepted.stream().filter(job -> !isMoving(job, worker, now)).toList(),
            job -> steps.get(job) > (open.contains(job) ? 5 : overdue ? 10 : Integer.MAX_VALUE));
    Job inLine = oldest != null && floorServedLine ? null : first(open, this::isInLine);
    onFloor = inLine != null ? inLine : oldest;
    if (onFloor != null) {
      floorServedLine = inLine != null;
      floorBegan = now;
      rule = inLine != null ? "line" : open.contains(onFloor) ? "floor" : "floor, with no place";
    }
    return onFloor;
  }

  private boolean isMoving(Job job, int worker, long now) {
    return laneOf(job) == Lane.UNSTARTED
        && now < movingUntil[job.level.rank]
        && ready.stream()
            .noneMatch(other ->
                other.level.rank < job.level.rank && (worker == 0 || other.level.rank > 0));
  }

  private boolean isInLine(Job job) {
    return laneOf(job) == Lane.FRONT && job.level.rank > mostUrgentLongWait;
  }

  /** Rule 2, and the yield of rule 4. */
  private Job inOrder(List<Job> open) {
    int rank = open.stream().mapToInt(job -> job.level.rank).min().orElse(0);
    List<Job> peers = open.stream().filter(job -> job.level.rank == rank).toList();
    boolean anyWoken =
        peers.stream().anyMatch(job -> laneOf(job) == Lane.WOKEN || laneOf(job) == Lane.SIGNALLED);
    Job front = first(peers, job -> laneOf(job) == Lane.FRONT);
    Job best =
        front != null ? front : first(peers, job -> !anyWoken || laneOf(job) != Lane.UNSTARTED);
    Job other =
        best instanceof ThreadJob stretch && stretch.givesWayTo != 0
            ? first(
                open,
                job ->
                    job.level.rank != rank
                        || (laneOf(job) != laneOf(best)
                            && (stretch.givesWayTo & laneOf(job).bit()) != 0))
            : null;
    rule = other != null ? "yield" : "order";
    return other != null ? other : best;
  }

  /** Rule 3. */
  private Job likelyHolderOr(
      Job inOrder, List<Held> own, List<Job> accepted, boolean firstRuns, long now) {
    Held kept =
        own.reversed().stream()
            .filter(each -> each.waiter != null)
            .min(Comparator.comparingInt(each -> each.rank))
            .orElse(null);
    if (kept == null || own.stream().anyMatch(each -> runs(each) && each.rank <= kept.rank)) {
      return inOrder;
    }
    rule = kept.open ? "past an open place" : rule;
    if (inOrder != null && inOrder.level.rank <= kept.rank) {
      return inOrder;
    }
    Job next = first(accepted, job -> laneOf(job) == Lane.FRONT);
    if (next != null) {
      rule = "next for the lock";
      return next;
    }
    long since = kept.waiter.lastRanNanos;
    boolean holderMayBeRunning =
        now - since < MILLI / 5 && (firstRuns || held.stream().anyMatch(FourRules::runs));
    boolean isCostly = inOrder != null || own.stream().anyMatch(FourRules::runs);
    Job guess =
        accepted.stream()
            .filter(job ->
                job instanceof ThreadJob stretch && stretch.lastRanNanos() >= since - 10 * MILLI)
            .max(Comparator.comparingLong(job -> ((ThreadJob) job).lastRanNanos()))
            .orElse(first(accepted, job -> laneOf(job) == Lane.SIGNALLED));
    if (guess == null || holderMayBeRunning || (isCostly && kept.guesses >= 2)) {
      return inOrder;
    }
    kept.guesses++;
    rule = "likely holder";
    return guess;
  }

  private void openAfterGrace(long now) {
    held.forEach(
        each -> each.open |= each.opensAfterGrace && now - each.waiter.lastRanNanos >= MILLI / 5);
  }

  /** Returns whether it keeps its place. */
  boolean ended(Job job, int worker, long now) {
    if (job.equals(onFloor)) {
      endTurn(now);
    }
    if (!(job instanceof FakeStretch waiter) || !waiter.waitsForLock) {
      return false;
    }
    if (creditForAll <= 0) {
      noteUnplaced(waiter);
      return false;
    }
    Held kept = new Held();
    kept.worker = worker;
    kept.rank = job.level.rank;
    kept.waiter = waiter;
    kept.opensAfterGrace = creditForLong <= 0;
    return held.add(kept);
  }

  private void endTurn(long now) {
    // A twentieth of two workers' time is a tenth of one's.
    pause = Math.min(9 * (now - floorBegan), 2_000 * MILLI);
    pausedUntil = now + pause;
    onFloor = null;
  }

  private void noteUnplaced(FakeStretch waiter) {
    unplaced.merge(
        waiter.level.rank, waiter, (earlier, _) -> earlier.waitsForLock ? earlier : waiter);
  }

  private boolean standsIdle(Held kept, boolean firstRuns) {
    return !kept.open
        && !(firstRuns && kept.worker == 0)
        && held.stream().noneMatch(each -> each.worker == kept.worker && runs(each))
        && ready.stream().anyMatch(job -> kept.worker == 0 || job.level.rank > 0);
  }

  void round(boolean firstRuns, long now) {
    openAfterGrace(now);
    long cost = Math.min(now - lastRound, 3 * MILLI) / 2;
    creditForLong = Math.min(50 * MILLI, creditForLong + (now - lastRound) / 20);
    creditForAll = Math.min(100 * MILLI, creditForAll + (now - lastRound) / 5);
    lastRound = now;
    for (Held kept : held.reversed().stream().filter(each -> each.waiter != null).toList()) {
      long waited = now - kept.waiter.lastRanNanos;
      if (standsIdle(kept, firstRuns)) {
        creditForAll -= cost;
        creditForLong -= waited > 2 * MILLI / 5 ? cost : 0;
      }
      if (++kept.rounds >= 3 && waited >= 10 * MILLI) {
        held.remove(kept);
        noteUnplaced(kept.waiter);
      }
    }
    unplaced.values().removeIf(each -> !each.waitsForLock);
    mostUrgentLongWait = unplaced.keySet().stream().min(Integer::compare).orElse(64);
    if (now >= nextStep) {
      nextStep = now + 20 * MILLI;
      ready.forEach(job -> steps.merge(job, 1, Integer::sum));
    }
    floorIsWanted =
        ready.stream()
            .anyMatch(job -> isInLine(job) || (steps.get(job) > 5 && !isMoving(job, 0, now)));
  }

  private static boolean runs(Held each) {
    return each.waiter == null && !each.open;
  }

  private static Lane laneOf(Job job) {
    return job == null ? Lane.TASKS : job.lane();
  }

  private static Job first(List<Job> jobs, Predicate<Job> wanted) {
    return jobs.stream().filter(wanted).findFirst().orElse(null);
  }
}
