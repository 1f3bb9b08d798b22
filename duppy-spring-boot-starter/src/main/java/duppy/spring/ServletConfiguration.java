package duppy.spring;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Takes a servlet application's requests through the gates. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Import(ServerConfiguration.class)
class ServletConfiguration {
  @Bean
  RequestThreads duppyRequestThreads(
      Tiers tiers, DuppyProperties properties, Environment environment) {
    return new RequestThreads(tiers, properties.rankedThreads(), environment);
  }

  @Bean
  HandlerLimit duppyHandlerLimit(Tiers tiers, Environment environment) {
    return new HandlerLimit(tiers, environment);
  }

  @Bean
  RequestRules duppyRequestRules(Tiers tiers, ApplicationContext context) {
    return new RequestRules(tiers, context);
  }

  @Bean
  RequestGates duppyRequestGates(Tiers tiers, RequestRules rules, HandlerLimit limit) {
    return new RequestGates(tiers, rules, limit);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DispatcherServlet.class)
  static class Mvc {
    /**
     * Each handler mapping finds a bean of this type: Actuator's too, and on either port. It must
     * not be injected where the application expects an interceptor of its own.
     */
    @Bean(autowireCandidate = false)
    MappedInterceptor duppyInterceptor(RequestGates gates, RefusalHandlers refusalHandlers) {
      return new MappedInterceptor(null, new TierInterceptor(gates, refusalHandlers));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AsyncCallers duppyAsyncCallers(ObjectProvider<RequestGates> gates) {
      return new AsyncCallers(SingletonSupplier.of(gates::getObject));
    }

    @Bean
    RefusalHandlers duppyRefusalHandlers(ApplicationContext context) {
      return new RefusalHandlers(context);
    }

    @Bean
    PathCheck duppyPathCheck(Tiers tiers, WebApplicationContext context) {
      return new PathCheck(tiers, context);
    }

    @Bean
    CallableThreads duppyCallableThreads(
        RequestThreads threads, ConfigurableApplicationContext context) {
      return new CallableThreads(threads, context);
    }
  }
}
