package duppy.spring;

import java.util.concurrent.CompletableFuture;

/** Tells the caller's tier. */
record Probe(Tiers tiers) {
  String tier() {
    return tiers.current().map(TierDefinition::name).orElse("none");
  }

  /** A child has a rank only if its parent is a ranked thread. */
  String thread() {
    if (!Thread.currentThread().isVirtual()) {
      return "platform";
    }
    return CompletableFuture.supplyAsync(this::tier, Thread::startVirtualThread)
            .join()
            .equals("none")
        ? "virtual"
        : "ranked";
  }
}
