package duppy.benchmarks.tasks;

import duppy.api.Priority;
import duppy.benchmarks.peers.DuppyWorkers;
import duppy.benchmarks.peers.JdkPools;
import duppy.benchmarks.peers.NettyLoops;
import duppy.benchmarks.peers.PriorityPool;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.Workers;

/**
 * The pools that are given empty tasks. Duppy's take them by {@code submit}, but for the first two.
 */
public enum PoolKind {
  EXECUTE,
  EXECUTOR,
  IMMEDIATE,
  DIRECT,
  THREADED,
  UNSAMPLED_IMMEDIATE,
  UNSAMPLED_DIRECT,
  NETTY_NIO,
  NETTY_EPOLL,
  NETTY_SUBMIT,
  FORK_JOIN,
  THREAD_POOL,
  SCHEDULED_POOL,
  VIRTUAL_THREADS,
  PRIORITY_POOL;

  Workers start(int threads) {
    return switch (this) {
      case EXECUTE -> DuppyWorkers.executing(Schedulers.mounted(threads), Priority.immediate());
      case EXECUTOR -> DuppyWorkers.executor(Schedulers.mounted(threads), Priority.immediate());
      case IMMEDIATE ->
          DuppyWorkers.submitting(Schedulers.mounted(threads), _ -> Priority.immediate());
      case DIRECT -> DuppyWorkers.submitting(Schedulers.mounted(threads), Priority::direct);
      case THREADED ->
          DuppyWorkers.submitting(Schedulers.mounted(threads), _ -> Priority.threaded(0));
      case UNSAMPLED_IMMEDIATE ->
          DuppyWorkers.submitting(Schedulers.unsampled(threads), _ -> Priority.immediate());
      case UNSAMPLED_DIRECT ->
          DuppyWorkers.submitting(Schedulers.unsampled(threads), Priority::direct);
      case NETTY_NIO -> NettyLoops.nio(threads);
      case NETTY_EPOLL -> NettyLoops.epoll(threads);
      case NETTY_SUBMIT -> NettyLoops.nio(threads).submitting();
      case FORK_JOIN -> Workers.of(JdkPools.forkJoin(threads));
      case THREAD_POOL -> Workers.of(JdkPools.fixed(threads));
      case SCHEDULED_POOL -> Workers.of(JdkPools.scheduled(threads));
      case VIRTUAL_THREADS -> Workers.virtualThreads(threads);
      case PRIORITY_POOL -> new PriorityPool(threads);
    };
  }

  boolean hasRanks() {
    return this == DIRECT || this == UNSAMPLED_DIRECT || this == PRIORITY_POOL;
  }
}
