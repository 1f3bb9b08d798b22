package duppy.web.shop;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;
import static java.util.concurrent.Executors.newThreadPerTaskExecutor;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.jdbc.RankedDataSource;
import duppy.micrometer.SchedulerMetrics;
import duppy.servlet.PriorityFilter;
import duppy.servlet.Requests;
import jakarta.servlet.Filter;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** All that the shop knows of Duppy. The first three beans are enough to rank its requests. */
@Configuration(proxyBeanMethods = false)
@Profile("ranked")
class DuppyConfiguration {
  @Bean(initMethod = "start")
  Scheduler<Priority> scheduler() {
    Band bulk = Band.ranks(40, 49).maxPending(300).maxWait(Duration.ofSeconds(10)).minShare(0.05);
    return Scheduler.standard().band(bulk).build();
  }

  @Bean
  TomcatConnectorCustomizer rankedThreads(Scheduler<Priority> s) {
    var requests = newThreadPerTaskExecutor(s.threadFactory(Priority.direct(10)));
    return connector -> connector.getProtocolHandler().setExecutor(requests);
  }

  @Bean
  @FilterRegistration(dispatcherTypes = {REQUEST, ASYNC, ERROR})
  Filter priorities(Scheduler<Priority> s) {
    return new PriorityFilter<>(
        s, request -> Priority.direct(Requests.isUnder(request, "/report") ? 40 : 10));
  }

  @Bean
  SchedulerMetrics schedulerMetrics(Scheduler<Priority> s) {
    return new SchedulerMetrics(s);
  }

  @Bean
  static BeanPostProcessor rankedPool(ObjectProvider<Scheduler<Priority>> s) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        return bean instanceof HikariDataSource pool
            ? RankedDataSource.of(s.getObject(), pool, pool.getMaximumPoolSize()).reserve(2, 10)
            : bean;
      }
    };
  }

  @Bean
  SmartLifecycle drainAtShutdown(Scheduler<Priority> s) {
    return new SmartLifecycle() {
      private volatile boolean running;

      // After Tomcat has stopped taking requests, and before it closes their sockets.
      @Override
      public int getPhase() {
        return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE - 1;
      }

      @Override
      public void start() {
        running = true;
      }

      @Override
      public void stop() {
        running = false;
        if (!s.drain(Duration.ofSeconds(10))) {
          LoggerFactory.getLogger("duppy").warn("Some work was unfinished at shutdown.");
        }
      }

      @Override
      public boolean isRunning() {
        return running;
      }
    };
  }
}
