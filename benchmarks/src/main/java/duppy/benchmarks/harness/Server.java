package duppy.benchmarks.harness;

/** A contender's process that takes too long to warm up for each case to have its own. */
public interface Server extends AutoCloseable {
  /** A workload that puts load on a server from this JVM, once the runner has started it. */
  interface Client extends Workload {
    Server server();
  }

  /** Returns once it is warm. */
  void start(Jvm jvm) throws Exception;

  @Override
  void close();
}
