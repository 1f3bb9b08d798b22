package duppy.benchmarks.web;

import duppy.benchmarks.harness.Contender;
import java.util.List;

/** What runs the shop's requests. Each kind has a JVM of its own. */
public enum ShopKind {
  DUPPY,
  DUPPY_NO_FLAG,
  DUPPY_UNMARKED,
  SEMAPHORE,
  NETFLIX,
  VIRTUAL_THREADS;

  /** One would leave a core idle, and ten would leave the prices no connection. */
  public static final List<Integer> SEMAPHORE_SIZES = List.of(2, 3, 4, 6, 9);

  public static String semaphoreOf(int size) {
    return SEMAPHORE.contender() + "-" + size;
  }

  public String contender() {
    return Contender.nameOf(this);
  }

  boolean usesDuppy() {
    return this == DUPPY || this == DUPPY_NO_FLAG || this == DUPPY_UNMARKED;
  }
}
