package duppy.api.internal.ready;

import duppy.api.Execution;
import duppy.api.internal.engine.Core;
import duppy.api.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;

/** The ready jobs that one set of workers accepts, so that nobody scans past a refused job. */
public final class Lane {
  private static final VarHandle DIRECT_RANKS =
      Handles.field(MethodHandles.lookup(), "directRanks", long.class);
  private static final VarHandle THREADED_RANKS =
      Handles.field(MethodHandles.lookup(), "threadedRanks", long.class);

  /** The Immediate jobs that no worker has claimed. */
  public final Inbox unclaimed = new Inbox();

  final Core core;
  private final long refusingWorkers;
  private final Route[] routes = new Route[Route.KINDS];

  // Bit r is set when rank r has a job. Written under the queue's lock; read without it as a hint.
  volatile long directRanks;
  volatile long threadedRanks;

  Lane(Core core, long refusingWorkers) {
    this.core = core;
    this.refusingWorkers = refusingWorkers;
    for (Execution execution : Execution.values()) {
      for (int rank = 0; rank < Route.RANKS; rank++) {
        routes[Route.indexOf(execution, rank)] = new Route(this, execution, rank);
      }
    }
  }

  public boolean isServedBy(int worker) {
    return worker >= Long.SIZE || (refusingWorkers & 1L << worker) == 0;
  }

  public Route route(Execution execution, int rank) {
    return routes[Route.indexOf(execution, rank)];
  }

  public List<Route> routes() {
    return List.of(routes);
  }

  boolean isRefusedByExactly(long workers) {
    return refusingWorkers == workers;
  }

  /** Notes that {@code route} has become empty, or has ceased to be. */
  void flip(Route route) {
    if (route.execution == Execution.DIRECT) {
      DIRECT_RANKS.setRelease(this, directRanks ^ 1L << route.rank);
    } else {
      THREADED_RANKS.setRelease(this, threadedRanks ^ 1L << route.rank);
    }
  }
}
