package duppy.benchmarks.gate;

/** A server that runs each request on a thread of its own, behind a limiter. */
interface Limiter extends AutoCloseable {
  /** Returns at once. The request is served or refused later, and only once. */
  void offer(Request request);

  /** Returns a pool that serves its waiters as this server's pools do. */
  Pool newPool(int size);

  @Override
  void close();
}
