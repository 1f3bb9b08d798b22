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
    boolean blocked;
    FakeStretch waiter;
    int rounds;
  }

  /** Oldest first. */
  final List<Job> ready = new ArrayList<>();

  final List<Held> held = new ArrayList<>();
  private final List<FakeStretch> longWaits = new ArrayList<>();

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

  private long longIfBeganBy;
  private final long[] movingUntil = new long[64];

  void add(Job job) {
    ready.add(job);
    steps.put(job, 0);
    held.removeIf(each -> each.waiter != null && each.waiter.thread().equals(job.thread()));
  }

  Job take(int worker, boolean othersRun, long now) {
    List<Held> own = held.stream().filter(each -> each.worker == worker).toList();
    List<Job> accepted =
        ready.stream()
            .filter(job -> worker == 0 || job.level.rank > 0)
            .filter(job -> job instanceof ThreadJob || own.stream().noneMatch(each -> each.isTask))
            .toList();
    // Rule 1: only what is more urgent than every holder that is not blocked.
    List<Job> open =
        accepted.stream()
            .filter(
                job -> own.stream().allMatch(each -> each.blocked || job.level.rank < each.rank))
            .toList();
    Job job = starved(worker, accepted, open, now);
    job = job != null ? job : inOrder(open);
    job = job != null ? job : likelyHolder(own, accepted, othersRun, now);
    if (laneOf(job) == Lane.UNSTARTED && List.of("order", "likely holder").contains(rule)) {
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
        best instanceof ThreadJob stretch && stretch.givesWay
            ? first(open, job -> job.level.rank != rank || laneOf(job) != laneOf(best))
            : null;
    rule = other != null ? "yield" : "order";
    return other != null ? other : best;
  }

  /** Rule 3. */
  private Job likelyHolder(List<Held> own, List<Job> accepted, boolean othersRun, long now) {
    Held kept =
        own.reversed().stream()
            .filter(each -> each.waiter != null)
            .min(Comparator.comparingInt(each -> each.rank))
            .orElse(null);
    if (kept == null || own.stream().anyMatch(each -> runs(each) && each.rank <= kept.rank)) {
      return null;
    }
    Job next = first(accepted, job -> laneOf(job) == Lane.FRONT);
    long since = kept.waiter.lastRanNanos;
    boolean holderMayBeRunning =
        now - since < MILLI / 5 && (othersRun || held.stream().anyMatch(FourRules::runs));
    rule = next != null ? "next for the lock" : "likely holder";
    if (next != null
        || holderMayBeRunning
        || own.stream().skip(own.indexOf(kept)).anyMatch(FourRules::runs)) {
      return next;
    }
    return accepted.stream()
        .filter(
            job -> job instanceof ThreadJob stretch && stretch.lastRanNanos() >= since - 10 * MILLI)
        .max(Comparator.comparingLong(job -> ((ThreadJob) job).lastRanNanos()))
        .orElse(first(accepted, job -> laneOf(job) == Lane.SIGNALLED));
  }

  /** Returns whether it keeps its place. */
  boolean ended(Job job, int worker, long now) {
    if (job.equals(onFloor)) {
      endTurn(now);
    }
    if (!(job instanceof FakeStretch waiter)
        || waiter.lock == null
        || longWaits.stream()
            .anyMatch(each ->
                waiter.lock.equals(each.lock)
                    && each.level.rank <= job.level.rank
                    && each.lastRanNanos <= longIfBeganBy)) {
      return false;
    }
    Held kept = new Held();
    kept.worker = worker;
    kept.rank = job.level.rank;
    kept.waiter = waiter;
    return held.add(kept);
  }

  private void endTurn(long now) {
    // A twentieth of two workers' time is a tenth of one's.
    pause = Math.min(9 * (now - floorBegan), 2_000 * MILLI);
    pausedUntil = now + pause;
    onFloor = null;
  }

  void round(boolean othersRun, long now) {
    for (Held each : List.copyOf(held)) {
      if (each.waiter != null
          && ++each.rounds >= 3
          && now - each.waiter.lastRanNanos >= 10 * MILLI) {
        held.remove(each);
        longWaits.add(each.waiter);
      }
    }
    if (first(ready, job -> laneOf(job) == Lane.FRONT) == null) {
      boolean anyRuns = othersRun || held.stream().anyMatch(FourRules::runs);
      longIfBeganBy = Math.max(longIfBeganBy, now - (anyRuns ? 30 : 10) * MILLI);
    }
    longWaits.removeIf(each -> each.lock == null);
    mostUrgentLongWait = longWaits.stream().mapToInt(each -> each.level.rank).min().orElse(64);
    if (now >= nextStep) {
      nextStep = now + 20 * MILLI;
      ready.forEach(job -> steps.merge(job, 1, Integer::sum));
    }
    floorIsWanted =
        ready.stream()
            .anyMatch(job -> isInLine(job) || (steps.get(job) > 5 && !isMoving(job, 0, now)));
  }

  private static boolean runs(Held each) {
    return each.waiter == null && !each.blocked;
  }

  private static Lane laneOf(Job job) {
    return job instanceof FakeStretch stretch ? stretch.lane : Lane.TASKS;
  }

  private static Job first(List<Job> jobs, Predicate<Job> wanted) {
    return jobs.stream().filter(wanted).findFirst().orElse(null);
  }
}
