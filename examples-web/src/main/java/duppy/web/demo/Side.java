package duppy.web.demo;

/**
 * The two shops that are compared, in the order of their runs. Duppy goes first, so that it bears
 * whatever the JIT compilers have left to do after the warm-up.
 */
enum Side {
  WITH_DUPPY("with Duppy", "ranked"),
  WITHOUT_DUPPY("without Duppy", "virtual");

  final String label;

  /** The value of the shop's {@code --threads}. */
  final String threads;

  Side(String label, String threads) {
    this.label = label;
    this.threads = threads;
  }
}
