package duppy.benchmarks.threads;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.benchmarks.peers.Schedulers;
import duppy.benchmarks.peers.VirtualThreads;
import java.util.concurrent.ThreadFactory;

/** Who schedules the virtual threads. */
public enum ThreadKind {
  DUPPY,
  VIRTUAL_THREADS;

  /** A factory, and what ends its scheduler. */
  public record Source(ThreadFactory factory, Runnable stop) implements AutoCloseable {
    public Thread start(Runnable body) {
      Thread thread = factory.newThread(body);
      thread.start();
      return thread;
    }

    @Override
    public void close() {
      stop.run();
    }
  }

  public Source start(int carriers) {
    if (this == DUPPY) {
      Scheduler<Priority> scheduler = Schedulers.mounted(carriers);
      return new Source(scheduler.threadFactory(Priority.direct(8)), scheduler::close);
    }
    VirtualThreads.useCarriers(carriers);
    return new Source(Thread.ofVirtual().factory(), () -> {});
  }
}
