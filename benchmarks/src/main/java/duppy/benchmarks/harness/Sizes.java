package duppy.benchmarks.harness;

/**
 * How large the work is.
 *
 * @param smoke whether sizes are tiny, to check the benchmarks and not to measure
 * @param serverThreads the threads of a socket server, and those of wrk
 */
public record Sizes(boolean smoke, int serverThreads) {
  public int pick(int real, int tiny) {
    return smoke ? tiny : real;
  }
}
