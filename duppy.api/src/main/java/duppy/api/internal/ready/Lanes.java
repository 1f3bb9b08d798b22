package duppy.api.internal.ready;

import duppy.api.Execution;
import duppy.api.internal.engine.Core;
import duppy.api.internal.engine.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns priorities into routes, and makes a lane for each set of accepting workers that it meets.
 */
public final class Lanes {
  public static final int MOST_WORKERS = 1024;

  @SuppressWarnings("UnnecessaryLambda") // It is recognized by identity.
  private static final Predicate<Object> ACCEPT_ALL = _ -> true;

  private final Core core;
  private final Settings<?> settings;
  private final List<Predicate<Object>> predicates;

  /** The one lane of a pool whose workers all accept everything. */
  private final @Nullable Lane only;

  /** Only grows. A lane is here before any job is in it. */
  @SuppressWarnings("VolatileArrayField") // Copied on write.
  private volatile Lane[] all;

  @SuppressWarnings("ReferenceEquality")
  public Lanes(Core core, Settings<?> settings) {
    this.core = core;
    this.settings = settings;
    predicates = settings.workers();
    boolean selective = predicates.stream().anyMatch(predicate -> predicate != ACCEPT_ALL);
    int most = selective ? Long.SIZE : MOST_WORKERS;
    if (predicates.isEmpty() || predicates.size() > most) {
      throw new IllegalArgumentException(
          "Pool %s has %d workers. Give it 1 to %d."
              .formatted(settings.poolName(), predicates.size(), most));
    }
    only = selective ? null : new Lane(core, 0);
    all = only == null ? new Lane[0] : new Lane[] {only};
  }

  @SuppressWarnings("unchecked") // It takes any object.
  public static <P> Predicate<P> acceptAll() {
    return (Predicate<P>) ACCEPT_ALL;
  }

  public boolean isSelective() {
    return only == null;
  }

  /** The caller must not change the array. */
  public Lane[] all() {
    return all;
  }

  /** Runs the rank function, the classifier and the pool's predicates. */
  public Route route(Object priority) {
    int rank = settings.rank(priority);
    if (rank < 0 || rank >= Route.RANKS) {
      throw badRank(priority, rank);
    }
    Execution execution = settings.classify(priority);
    return (only != null ? only : laneOf(priority)).route(execution, rank);
  }

  private static IllegalArgumentException badRank(Object priority, int rank) {
    return new IllegalArgumentException(
        "Priority %s has rank %d. Make the rank function return 0 to 63."
            .formatted(priority, rank));
  }

  private Lane laneOf(Object priority) {
    long refusing = 0;
    for (int worker = 0; worker < predicates.size(); worker++) {
      if (!predicates.get(worker).test(priority)) {
        refusing |= 1L << worker;
      }
    }
    if (Long.bitCount(refusing) == predicates.size()) {
      throw new IllegalArgumentException(
          "No worker accepts priority %s (pool %s, %d workers). Add a predicate that accepts it."
              .formatted(priority, settings.poolName(), predicates.size()));
    }
    while (true) {
      Lane[] known = all;
      for (Lane lane : known) {
        if (lane.isRefusedByExactly(refusing)) {
          return lane;
        }
      }
      append(known, new Lane(core, refusing));
    }
  }

  private synchronized void append(Lane[] known, Lane lane) {
    if (all.length == known.length) {
      Lane[] longer = Arrays.copyOf(known, known.length + 1);
      longer[known.length] = lane;
      all = longer;
    }
  }
}
