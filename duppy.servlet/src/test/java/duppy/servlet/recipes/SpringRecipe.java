package duppy.servlet.recipes;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.ERROR;
import static jakarta.servlet.DispatcherType.REQUEST;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.servlet.PriorityFilter;
import duppy.servlet.Requests;
import jakarta.servlet.Filter;
import java.time.Duration;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The manual's recipe for Spring Boot. */
@Configuration(proxyBeanMethods = false)
class SpringRecipe {
  @Bean(initMethod = "start")
  Scheduler<Priority> scheduler() {
    Band bulk = Band.ranks(40, 49).maxPending(300).maxWait(Duration.ofSeconds(10)).minShare(0.05);
    return Scheduler.standard().band(bulk).build();
  }

  @Bean
  TomcatConnectorCustomizer rankedThreads(Scheduler<Priority> s) {
    return connector -> TomcatRecipe.useRankedThreads(connector, s);
  }

  @Bean
  @FilterRegistration(dispatcherTypes = {REQUEST, ASYNC, ERROR})
  Filter priorities(Scheduler<Priority> s) {
    return new PriorityFilter<>(
        s, request -> Priority.direct(Requests.isUnder(request, "/report") ? 40 : 10));
  }

  @Bean
  WebMvcConfigurer rankedCallables(Scheduler<Priority> s) {
    var executor = new SimpleAsyncTaskExecutor(s.threadFactory(Priority.direct(10)));
    executor.setTaskDecorator(task ->
        RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
            ? Requests.ranked(current.getRequest(), task)
            : task);
    return new WebMvcConfigurer() {
      @Override
      public void configureAsyncSupport(AsyncSupportConfigurer async) {
        async.setTaskExecutor(executor);
      }
    };
  }
}
