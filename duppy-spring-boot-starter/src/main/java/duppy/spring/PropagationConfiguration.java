package duppy.spring;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.restclient.RestClientCustomizer;
import org.springframework.boot.restclient.RestTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/**
 * Gives the {@link TierHeader} to the clients that Spring Boot builds, and to those that are beans.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(RestClient.class)
@SuppressWarnings("removal") // Applications still have RestTemplate.
class PropagationConfiguration {
  @Bean
  @Lazy(false)
  TierHeader duppyTierHeader(ObjectProvider<Tiers> tiers, DuppyProperties properties) {
    return new TierHeader(SingletonSupplier.of(tiers::getObject), properties.propagateTo());
  }

  @Bean
  static BeanPostProcessor duppyClientPostProcessor(ObjectProvider<TierHeader> header) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof RestTemplate template) {
          add(header.getObject(), template);
        }
        // Another kind of client, such as a mock, would lose its type.
        boolean isSprings = bean.getClass().getPackage() == RestClient.class.getPackage();
        return bean instanceof RestClient client && isSprings && header.getObject().hasTargets()
            ? client.mutate().requestInitializer(header.getObject()).build()
            : bean;
      }
    };
  }

  private static void add(TierHeader header, RestTemplate template) {
    if (header.hasTargets() && !template.getClientHttpRequestInitializers().contains(header)) {
      template.getClientHttpRequestInitializers().add(header);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RestClientCustomizer.class)
  static class Builders {
    @Bean
    RestClientCustomizer duppyRestClientCustomizer(TierHeader header) {
      return builder -> {
        if (header.hasTargets()) {
          builder.requestInitializer(header);
        }
      };
    }

    @Bean
    RestTemplateCustomizer duppyRestTemplateCustomizer(TierHeader header) {
      return template -> add(header, template);
    }
  }
}
