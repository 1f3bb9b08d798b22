package duppy.examples.scopes;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.api.sync.Scope;
import java.util.function.Consumer;

/** One producer feeds four consumers, and never gets far ahead of them. */
final class Pipeline {
  private Pipeline() {}

  static <T> int process(Scheduler<Priority> s, Iterable<T> rows, Consumer<T> store)
      throws Exception {
    return Scope.run(
        s,
        scope -> {
          try (Channel<T> queue = Channel.bounded(s, 16)) {
            for (int i = 0; i < 4; i++) {
              scope.launch(Priority.direct(40), () -> consume(queue, store));
            }
            int count = 0;
            for (T row : rows) {
              queue.send(row);
              count++;
            }
            return count;
          }
        });
  }

  private static <T> void consume(Channel<T> queue, Consumer<T> store) {
    for (var row = queue.receive(); row.isPresent(); row = queue.receive()) {
      store.accept(row.get());
    }
  }
}
