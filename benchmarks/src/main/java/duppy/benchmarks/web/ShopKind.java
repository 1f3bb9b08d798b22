package duppy.benchmarks.web;

import java.util.List;

/** What runs the shop's requests. */
enum ShopKind {
  DUPPY("--threads=ranked"),
  VIRTUAL_THREADS("--threads=virtual"),
  PLATFORM_POOL("--threads=platform"),
  /** Sized for quick queries: three reports at once cost rate, and six cost latency. */
  SEMAPHORE("--threads=virtual", "--semaphore=4");

  @SuppressWarnings("ImmutableEnumChecker")
  final List<String> options;

  ShopKind(String... options) {
    this.options = List.of(options);
  }
}
