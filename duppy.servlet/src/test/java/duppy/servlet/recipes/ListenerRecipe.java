package duppy.servlet.recipes;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import jakarta.jms.MessageListener;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** The manual's recipe for a message listener. */
final class ListenerRecipe {
  private ListenerRecipe() {}

  static void listen(
      Scheduler<Priority> s, DefaultMessageListenerContainer container, MessageListener listener) {
    Gate gate = Gate.of(s, Priority.direct(40));
    container.setTaskExecutor(new SimpleAsyncTaskExecutor(s.threadFactory(Priority.direct(10))));
    container.setSessionTransacted(true);
    MessageListener ranked =
        message -> {
          try (var _ = gate.enterWhenFree(null)) {
            listener.onMessage(message);
          }
        };
    container.setMessageListener(ranked);
  }
}
