package duppy.api;

import java.util.List;
import java.util.Map;

/** A {@link Snapshot} over JMX; see {@link Scheduler.Builder#mxBean}. Each read takes a new one. */
public interface SchedulerMXBean {
  /** {@return the pool's name} */
  String getPool();

  /** {@return how computations run: {@code mounted} or {@code portable}} */
  String getEngine();

  /** {@return how many workers there are} */
  int getWorkers();

  /** {@return the blocking budget, with its reservations} */
  int getSlots();

  /** {@return how many slots are held} */
  int getSlotsInUse();

  /** {@return how many failures have gone to {@code onError}} */
  long getFailures();

  /** {@return the counts of each class and rank that has work} */
  List<Snapshot.Count> getCounts();

  /** {@return the counts of each band} */
  List<Snapshot.BandCount> getBands();

  /** {@return the waits at the gates and for permits} */
  List<Snapshot.GateCount> getGates();

  /** {@return the median wait, by rank} */
  Map<Integer, Long> getLatenessP50Nanos();

  /** {@return the 99th percentile of the waits, by rank} */
  Map<Integer, Long> getLatenessP99Nanos();

  /** {@return the longest wait that was measured, by rank} */
  Map<Integer, Long> getLatenessMaxNanos();

  /** {@return the text of {@link Scheduler#dump}} */
  String dump();
}
