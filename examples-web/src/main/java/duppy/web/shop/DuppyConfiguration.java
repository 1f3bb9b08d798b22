package duppy.web.shop;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;
import static java.util.concurrent.Executors.newThreadPerTaskExecutor;
import static org.springframework.core.Ordered.HIGHEST_PRECEDENCE;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Permits;
import duppy.micrometer.SchedulerMetrics;
import duppy.servlet.PriorityFilter;
import jakarta.servlet.Filter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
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
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** All that the shop knows of Duppy. The first three beans are enough to rank its requests. */
@Configuration(proxyBeanMethods = false)
@Profile("ranked")
class DuppyConfiguration {
  @Bean(initMethod = "start")
  Scheduler<Priority> scheduler() {
    return Scheduler.standard().band(Band.ranks(40, 49).maxPending(300).minShare(0.05)).build();
  }

  @Bean
  TomcatConnectorCustomizer rankedThreads(Scheduler<Priority> s) {
    var requests = newThreadPerTaskExecutor(s.threadFactory(Priority.direct(8)));
    return connector -> connector.getProtocolHandler().setExecutor(requests);
  }

  @Bean
  @FilterRegistration(
      order = HIGHEST_PRECEDENCE,
      dispatcherTypes = {REQUEST, ASYNC, ERROR})
  Filter priorities(Scheduler<Priority> s) {
    return new PriorityFilter<>(
        s, request -> Priority.direct(request.getServletPath().startsWith("/report") ? 40 : 10));
  }

  @Bean
  SchedulerMetrics schedulerMetrics(Scheduler<Priority> s) {
    return new SchedulerMetrics(s);
  }

  @Bean
  static BeanPostProcessor permitsBeforeThePool(ObjectProvider<Scheduler<Priority>> s) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof HikariDataSource pool) {
          // With a permit, a caller waits in the pool only while the database is down.
          pool.setConnectionTimeout(1_000);
          Permits permits = Permits.of(s.getObject(), pool.getMaximumPoolSize());
          return queriesFirst(ranked(pool, permits), s.getObject());
        }
        return bean;
      }
    };
  }

  /** There are as many permits as the pool has connections. */
  static DataSource ranked(DataSource pool, Permits permits) {
    return new DelegatingDataSource(pool) {
      @Override
      public Connection getConnection() throws SQLException {
        if (!permits.tryAcquire(Duration.ofSeconds(10))) {
          throw new SQLTransientConnectionException("No connection was free for 10 seconds.");
        }
        try {
          return Connections.afterClose(pool.getConnection(), permits::release);
        } catch (Throwable failure) {
          permits.release();
          throw failure;
        }
      }
    };
  }

  /** Reports that still hold a connection go before those that are done with theirs. */
  static DataSource queriesFirst(DataSource pool, Scheduler<Priority> s) {
    return new DelegatingDataSource(pool) {
      @Override
      public Connection getConnection() throws SQLException {
        return Connections.afterClose(pool.getConnection(), this::stepBack);
      }

      private void stepBack() {
        if (s.currentPriority().equals(Optional.of(Priority.direct(40)))) {
          s.reschedule(Priority.direct(41));
        }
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
