package duppy.examples.scopes;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Serial;
import java.util.concurrent.CompletableFuture;

/** State that needs no lock, since only the tasks of one serial executor touch it. */
final class Account {
  private final Serial inOrder;
  private long balance;

  Account(Scheduler<Priority> s) {
    inOrder = Serial.of(s, Priority.direct(20));
  }

  CompletableFuture<Long> deposit(long amount) {
    return CompletableFuture.supplyAsync(() -> balance += amount, inOrder);
  }
}
