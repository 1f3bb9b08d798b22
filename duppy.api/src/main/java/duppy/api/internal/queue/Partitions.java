package duppy.api.internal.queue;

import duppy.api.Classifier;
import duppy.api.Execution;
import duppy.api.Pool;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Resolves priorities to levels, with a partition for each set of accepting workers. */
public final class Partitions {
  public static final int MOST_WORKERS = 1024;

  @SuppressWarnings("UnnecessaryLambda") // It is recognized by identity.
  private static final Predicate<Object> ACCEPT_ALL = _ -> true;

  public final Bands bands;

  private final String poolName;
  private final ToIntFunction<Object> ranker;
  private final Classifier<Object> classifier;
  private final List<Predicate<? super Object>> predicates;
  private final Map<Long, Partition> byRefusers = new ConcurrentHashMap<>();

  /** The one partition of a pool whose workers all accept everything. */
  private final @Nullable Partition only;

  /** Only grows. A partition is here before any job is in it. */
  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Partition[] all;

  @SuppressWarnings("ReferenceEquality")
  public Partitions(
      Pool<Object> pool, ToIntFunction<Object> ranker, Classifier<Object> classifier, Bands bands) {
    this.bands = bands;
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
    only = selective ? null : new Partition(0, bands);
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

  /** Runs the rank function, the classifier and the pool's predicates. */
  public PriorityLevel levelOf(Object priority) {
    int rank = rankOf(priority);
    Execution execution = classifier.classify(priority);
    if (execution == null) {
      throw new IllegalArgumentException("The classifier gave no class for " + priority + ".");
    }
    return (only != null ? only : partitionOf(priority)).level(execution, rank);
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
    longer[all.length] = new Partition(refusing, bands);
    all = longer;
    return longer[longer.length - 1];
  }
}
