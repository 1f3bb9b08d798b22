package duppy.servlet.recipes;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;
import static java.util.concurrent.Executors.newThreadPerTaskExecutor;
import static org.springframework.core.Ordered.HIGHEST_PRECEDENCE;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.servlet.PriorityFilter;
import jakarta.servlet.Filter;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The three beans as the manual of 0.1.0 gave them. Users have copied these, so leave them. */
@Configuration(proxyBeanMethods = false)
class ReleasedSpringRecipe {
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
}
