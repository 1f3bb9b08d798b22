package duppy.spring;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** What each server needs: the application's, and that of the management port. */
@Configuration(proxyBeanMethods = false)
class ServerConfiguration {
  /** Refused clients connect again, and would overflow the servers' own of 50 or 100. */
  static final int BACKLOG = 4096;

  /** First, so that a handler gets the application's own wrapper of a request, and can cast it. */
  @Bean
  FilterRegistrationBean<Filter> duppyFilter(RequestGates gates) {
    var registration = new FilterRegistrationBean<Filter>(gates::follow);
    registration.setDispatcherTypes(
        DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
    registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
    return registration;
  }

  /** Last, so that the user is known. */
  @Bean
  FilterRegistrationBean<Filter> duppyOtherServletsFilter(RequestGates gates) {
    var registration = new FilterRegistrationBean<Filter>(new OtherServletsFilter(gates));
    registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.FORWARD);
    registration.setOrder(Ordered.LOWEST_PRECEDENCE);
    return registration;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name = {
        "org.apache.catalina.startup.Tomcat",
        "org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory"
      })
  static class OnTomcat {
    @Bean
    TomcatThreads duppyTomcatThreads(
        RequestThreads threads, HandlerLimit limit, Environment environment) {
      return new TomcatThreads(threads, limit, environment);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name = {
        "org.eclipse.jetty.server.Server",
        "org.springframework.boot.jetty.servlet.JettyServletWebServerFactory"
      })
  static class OnJetty {
    @Bean
    JettyThreads duppyJettyThreads(RequestThreads threads, HandlerLimit limit) {
      return new JettyThreads(threads, limit);
    }
  }
}
