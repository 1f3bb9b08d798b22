package duppy.api;

import java.time.Duration;
import java.util.List;
import java.util.SortedMap;

/**
 * What a scheduler was doing. It is taken without stopping anything, so the counts are exact only
 * when nothing moves. Tests may mock it, but only Duppy implements it.
 */
public interface Snapshot {
  /** {@return the pool's name, such as {@code domains}} */
  String pool();

  /** {@return how computations run: {@code mounted} or {@code portable}} */
  String engine();

  /** {@return how many workers there are} */
  int workers();

  /** {@return how many live {@link Scheduler#thread} threads count against each worker} */
  List<Integer> threadsPerWorker();

  /** {@return the blocking budget, with its reservations} */
  int slots();

  /** {@return how many slots are held} */
  int slotsInUse();

  /** {@return how many failures have gone to {@code onError}} */
  long failures();

  /** {@return the counts of each class and rank that has work, ordered by class and then rank} */
  List<Count> counts();

  /**
   * {@return how long work waited from ready or due to started, by rank, in the last minute or two}
   */
  SortedMap<Integer, Lateness> lateness();

  /** {@return the counts of each {@link Band}, the most urgent first} */
  List<BandCount> bands();

  /**
   * {@return the waits of each band, and of each other rank that has a {@link duppy.api.sync.Gate}
   * or has waited for permits, the most urgent first}
   */
  List<GateCount> gates();

  /** {@return how many tasks wait for a worker or a slot} */
  default long ready() {
    return counts().stream().mapToLong(Count::ready).sum();
  }

  /** {@return how many tasks and computations wait for an event} */
  default long waiting() {
    return counts().stream().mapToLong(Count::waiting).sum();
  }

  /** {@return how many bodies are running} */
  default long running() {
    return counts().stream().mapToLong(Count::running).sum();
  }

  /**
   * The work of one class and rank.
   *
   * @param execution the class
   * @param rank the rank
   * @param ready how many wait for a worker or a slot
   * @param waiting how many wait for an event
   * @param running how many are running
   */
  record Count(Execution execution, int rank, long ready, long waiting, long running) {}

  /**
   * The work of one band.
   *
   * @param from its most urgent rank
   * @param to its least urgent rank
   * @param ready how many wait for a worker or a slot
   * @param running how many are running
   * @param pending how many count towards its {@link Band#maxPending}
   * @param refused how many a limit has refused so far
   * @param oldestWaitNanos how long the oldest that is ready has waited
   * @param share the time that its work ran in the last second or two, as a part of the workers'
   *     time; Threaded work can take it past 1
   */
  record BandCount(
      int from,
      int to,
      long ready,
      long running,
      long pending,
      long refused,
      long oldestWaitNanos,
      double share) {}

  /**
   * The work at the gates of one band, or of one rank that is in none.
   *
   * @param from its most urgent rank
   * @param to its least urgent rank
   * @param inside how many tickets are open
   * @param waiting how many wait at a gate
   * @param oldestWaitNanos how long the oldest of those has waited
   * @param waitingForPermits how many of these ranks wait for a permit, with a ticket or without
   * @param oldestPermitWaitNanos how long the oldest of those has waited
   * @param admitted how many were let in so far
   * @param totalWaitNanos how long those waited at a gate, in all
   * @param refusedFull how many were refused so far for a {@code maxPending}
   * @param refusedWaitedTooLong how many were refused so far at the end of their wait
   * @param refusedDraining how many were refused so far for a drain or a stop
   * @param heaviestFlows up to five flows with the most work, the heaviest first; of thousands that
   *     have no waiters, only some are looked at
   */
  record GateCount(
      int from,
      int to,
      long inside,
      long waiting,
      long oldestWaitNanos,
      long waitingForPermits,
      long oldestPermitWaitNanos,
      long admitted,
      long totalWaitNanos,
      long refusedFull,
      long refusedWaitedTooLong,
      long refusedDraining,
      List<FlowCount> heaviestFlows) {}

  /**
   * The work of one flow at a gate.
   *
   * @param name its key as text, cut after 100 characters, with {@code ?} for control characters
   * @param pending how many pieces are inside or wait
   * @param waiting how many of those are counted, and wait for their turn
   */
  record FlowCount(String name, long pending, long waiting) {}

  /**
   * Sampled wait times of one rank, each to within an eighth.
   *
   * @param samples how many waits were measured
   * @param p50 the median
   * @param p99 the 99th percentile
   * @param max the longest that was measured
   */
  record Lateness(long samples, Duration p50, Duration p99, Duration max) {}
}
