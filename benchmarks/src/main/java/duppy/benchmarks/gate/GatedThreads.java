package duppy.benchmarks.gate;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import duppy.api.sync.Gate;
import duppy.api.sync.Permits;
import duppy.benchmarks.peers.Schedulers;
import java.util.concurrent.ThreadFactory;

/** Duppy's one setting for every case: ranked threads begin at rank 10, and enter a bulk band. */
final class GatedThreads implements Limiter {
  private static final Priority NORMAL = Priority.direct(10);
  private static final Priority BULK = Priority.direct(40);

  final Gate gate;
  private final Scheduler<Priority> scheduler;
  private final ThreadFactory threads;

  GatedThreads() {
    this(Bottleneck.CPU.size);
  }

  GatedThreads(int workers) {
    scheduler = Schedulers.banded(workers, Band.ranks(32, 63).maxWait(LimiterKind.MAX_WAIT));
    threads = scheduler.threadFactory(NORMAL);
    gate = Gate.of(scheduler, BULK);
  }

  void start(Runnable body) {
    threads.newThread(body).start();
  }

  Snapshot.GateCount count() {
    return scheduler.snapshot().gates().getFirst();
  }

  @Override
  public void offer(Request request) {
    start(() -> {
      try (Gate.Ticket ticket = gate.enter(request.flow())) {
        // Between rounds work is free, from which the gate would learn that its flow is cheap.
        if (request.isAfterItsRound()) {
          ticket.abandon();
        }
        request.serve();
      } catch (Gate.Refused _) {
        request.refuse();
      }
    });
  }

  @Override
  public Pool newPool(int size) {
    Permits permits = Permits.of(scheduler, size);
    return new Pool(permits::acquire, permits::release);
  }

  @Override
  public void close() {
    scheduler.close();
  }
}
