package duppy.servlet.recipes;

import static duppy.servlet.Conditions.awaitInside;
import static duppy.servlet.Conditions.awaitWaiting;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

class ListenerRecipeTest {
  private static final int MESSAGES = 100;

  @Test
  void messagesRunAtTheirRankWithinTheLimitAndNoneIsRefused() throws Exception {
    var broker =
        new ActiveMQConnectionFactory(
            "vm://recipe?broker.persistent=false&broker.useJmx=false&jms.prefetchPolicy.all=1");
    Band band = Band.ranks(40, 49).maxPending(2).maxWait(Duration.ofMillis(1));
    BlockingQueue<Priority> heard = new LinkedBlockingQueue<>();
    Semaphore letGo = new Semaphore(0);
    try (Scheduler<Priority> scheduler = Scheduler.standard().band(band).build();
        // The broker lives as long as it has a connection.
        var _ = broker.createConnection()) {
      scheduler.start();
      var container = new DefaultMessageListenerContainer();
      container.setConnectionFactory(broker);
      container.setDestinationName("reports");
      container.setConcurrency("5-5");
      ListenerRecipe.listen(
          scheduler,
          container,
          _ -> {
            letGo.acquireUninterruptibly();
            heard.add(scheduler.currentPriority().orElseThrow());
          });
      container.afterPropertiesSet();
      container.start();
      JmsTemplate sender = new JmsTemplate(broker);
      for (int i = 0; i < MESSAGES; i++) {
        sender.convertAndSend("reports", "report");
      }

      awaitInside(scheduler, 2);
      awaitWaiting(scheduler, 3);
      letGo.release(MESSAGES);
      for (int i = 0; i < MESSAGES; i++) {
        assertThat(heard.take()).isEqualTo(Priority.direct(40));
      }

      container.shutdown();
      assertThat(scheduler.snapshot().bands().getFirst().refused()).isZero();
      assertThat(scheduler.drain(Duration.ofSeconds(30))).isTrue();
    }
  }
}
