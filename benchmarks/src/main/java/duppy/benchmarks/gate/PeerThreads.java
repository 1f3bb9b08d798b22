package duppy.benchmarks.gate;

import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.AbstractPartitionedLimiter;
import duppy.benchmarks.peers.JdkPools;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The peers, on pooled platform threads. On virtual threads that compute, the backlog would form in
 * the JDK's scheduler, where no limiter could see it.
 */
final class PeerThreads implements Limiter {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Consumer<Request> handler;

  private PeerThreads(Consumer<Request> handler) {
    this.handler = handler;
  }

  /**
   * The server's limiter of Netflix's README, with an equal partition for each of several flows.
   */
  static Limiter behindAdaptiveLimit(List<String> flows) {
    Partitions builder =
        new Partitions().limit(WindowedLimit.newBuilder().build(Gradient2Limit.newDefault()));
    if (flows.size() > 1) {
      builder.partitionResolver(flow -> flow);
      // In whole per cents, since it refuses a sum that rounds to above 1.
      flows.forEach(flow -> builder.partition(flow, Math.floor(100.0 / flows.size()) / 100));
    }
    var limiter = builder.build();
    return new PeerThreads(request ->
        limiter
            .acquire(request.flow())
            .ifPresentOrElse(
                listener -> {
                  request.serve();
                  if (request.isLate()) {
                    listener.onDropped();
                  } else {
                    listener.onSuccess();
                  }
                },
                request::refuse));
  }

  /** A bulkhead for each flow, with resilience4j's defaults: 25 calls, and no wait. */
  static Limiter behindBulkheads() {
    BulkheadRegistry bulkheads = BulkheadRegistry.ofDefaults();
    return new PeerThreads(request -> {
      Bulkhead bulkhead = bulkheads.bulkhead(request.flow());
      if (bulkhead.tryAcquirePermission()) {
        request.serve();
        bulkhead.onComplete();
      } else {
        request.refuse();
      }
    });
  }

  /** A fair one, as its Javadoc advises for guarding a resource. */
  static Limiter behindSemaphore(int permits) {
    Semaphore semaphore = new Semaphore(permits, true);
    return new PeerThreads(request -> {
      try {
        if (semaphore.tryAcquire(LimiterKind.MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
          request.serve();
          semaphore.release();
        } else {
          request.refuse();
        }
      } catch (InterruptedException unexpected) {
        throw new IllegalStateException(unexpected);
      }
    });
  }

  @Override
  public void offer(Request request) {
    threads.execute(() -> handler.accept(request));
  }

  @Override
  public Pool newPool(int size) {
    Semaphore connections = new Semaphore(size, true);
    return new Pool(connections::acquireUninterruptibly, connections::release);
  }

  @Override
  public void close() {
    JdkPools.stop(threads);
  }

  private static final class Partitions
      extends AbstractPartitionedLimiter.Builder<Partitions, String> {
    @Override
    protected Partitions self() {
      return this;
    }
  }
}
