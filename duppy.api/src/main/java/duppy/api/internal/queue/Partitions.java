package duppy.api.internal.queue;

import duppy.api.Classifier;
import duppy.api.Execution;
import duppy.api.Pool;
import duppy.api.internal.band.BandAccount;
import duppy.api.internal.band.PermitWaits;
import duppy.api.internal.support.Nanos;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Resolves priorities to levels, with a partition for each set of accepting workers. */
public final class Partitions {
  public static final int MOST_WORKERS = 1024;

  @SuppressWarnings("UnnecessaryLambda") // It is recognized by identity.
  private static final Predicate<Object> ACCEPT_ALL = _ -> true;

  /** In the order of their ranks. */
  public final List<BandAccount> bands;

  private final PermitWaits[] permitWaits = new PermitWaits[PriorityLevel.RANKS];
  private final String poolName;
  private final ToIntFunction<Object> ranker;
  private final Classifier<Object> classifier;
  private final List<Predicate<? super Object>> predicates;
  private final Map<Long, Partition> byRefusers = new ConcurrentHashMap<>();

  /** Bit r is set once a priority of rank r has been seen. */
  private final AtomicLong ranksInUse = new AtomicLong();

  /** The one partition of a pool whose workers all accept everything. */
  private final @Nullable Partition only;

  /** Only grows. A partition is here before any job is in it. */
  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Partition[] all;

  @SuppressWarnings("ReferenceEquality")
  public Partitions(
      Pool<Object> pool,
      ToIntFunction<Object> ranker,
      Classifier<Object> classifier,
      List<BandAccount> bands) {
    this.bands =
        bands.stream().sorted(Comparator.comparingInt(band -> band.limits.from())).toList();
    Arrays.setAll(permitWaits, this::newPermitWaits);
    this.ranker = ranker;
    this.classifier = classifier;
    poolName = Objects.requireNonNull(pool.name(), "The pool has no name.");
    predicates = List.copyOf(pool.workers());
    boolean selective = predicates.stream().anyMatch(predicate -> predicate != ACCEPT_ALL);
    int most = selective ? Long.SIZE : MOST_WORKERS;
    if (predicates.isEmpty() || predicates.size() > most) {
      throw new IllegalArgumentException(
          "Pool %s has %d workers. Give it 1 to %d.".formatted(poolName, predicates.size(), most));
    }
    only = selective ? null : new Partition(0, this);
    all = only == null ? new Partition[0] : new Partition[] {only};
  }

  @SuppressWarnings("unchecked") // It takes any object.
  public static <P> Predicate<P> acceptAll() {
    return (Predicate<P>) ACCEPT_ALL;
  }

  public String poolName() {
    return poolName;
  }

  public int initialWorkers() {
    return predicates.size();
  }

  public boolean isSelective() {
    return only == null;
  }

  /** The caller must not change the array. */
  public Partition[] all() {
    return all;
  }

  /** It allocates nothing. */
  public @Nullable BandAccount bandOf(int rank) {
    for (int i = 0; i < bands.size(); i++) {
      if ((bands.get(i).limits.ranks() & 1L << rank) != 0) {
        return bands.get(i);
      }
    }
    return null;
  }

  private PermitWaits newPermitWaits(int rank) {
    BandAccount band = bandOf(rank);
    return band != null ? band.permitWaits : new PermitWaits(Nanos.NEVER);
  }

  /** Returns those of the rank's band, or else its own. */
  public PermitWaits permitWaitsOf(int rank) {
    return permitWaits[rank];
  }

  /** Returns how long a band's oldest ready job has waited. It takes no lock, and no memory. */
  public long oldestWaitNanos(BandAccount band, long nowNanos) {
    long since = band.oldestImmediateNanos();
    for (Partition partition : all) {
      since = Math.min(since, partition.oldestReadyNanos(band.limits.ranks()));
    }
    return Math.max(0, LatenessSampler.rounded(nowNanos) - since);
  }

  /** Runs the rank function, the classifier and the pool's predicates. */
  public PriorityLevel levelOf(Object priority) {
    int rank = rankOf(priority);
    Execution execution = classifier.classify(priority);
    if (execution == null) {
      throw new IllegalArgumentException("The classifier gave no class for " + priority + ".");
    }

    for (long seen; ((seen = ranksInUse.get()) & 1L << rank) == 0; ) {
      var _ = ranksInUse.compareAndSet(seen, seen | 1L << rank);
    }
    return (only != null ? only : partitionOf(priority)).level(execution, rank);
  }

  /** Returns whether any work, gate or thread factory has had a priority of that rank. */
  public boolean isInUse(int rank) {
    return (ranksInUse.get() & 1L << rank) != 0;
  }

  public int rankOf(Object priority) {
    int rank = ranker.applyAsInt(Objects.requireNonNull(priority, "priority"));
    if (rank < 0 || rank >= PriorityLevel.RANKS) {
      throw badRank(priority, rank);
    }
    return rank;
  }

  private static IllegalArgumentException badRank(Object priority, int rank) {
    return new IllegalArgumentException(
        "Priority %s has rank %d. Make the rank function return 0 to 63."
            .formatted(priority, rank));
  }

  private Partition partitionOf(Object priority) {
    long refusing = 0;
    for (int worker = 0; worker < predicates.size(); worker++) {
      if (!predicates.get(worker).test(priority)) {
        refusing |= 1L << worker;
      }
    }
    if (Long.bitCount(refusing) == predicates.size()) {
      throw new IllegalArgumentException(
          "No worker accepts priority %s (pool %s, %d workers). Add a predicate that accepts it."
              .formatted(priority, poolName, predicates.size()));
    }
    return byRefusers.computeIfAbsent(refusing, this::addPartition);
  }

  private synchronized Partition addPartition(long refusing) {
    Partition[] longer = Arrays.copyOf(all, all.length + 1);
    longer[all.length] = new Partition(refusing, this);
    all = longer;
    return longer[longer.length - 1];
  }
}
