package duppy.web.demo;

import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.Environment;

/** Adds the page to the shop. */
@Configuration(proxyBeanMethods = false)
@Import(DemoController.class)
public class DemoConfiguration {
  /** The property that is true in a shop whose options are the defaults, but for its port. */
  public static final String HAS_DEFAULTS = "shop.has-defaults";

  @Bean(destroyMethod = "")
  Demo demo(Environment environment) {
    return new Demo(
        new Shops(
            () -> environment.getRequiredProperty("local.server.port", Integer.class),
            environment.getRequiredProperty(HAS_DEFAULTS, Boolean.class)));
  }

  /** The event comes before the graceful shutdown, which a flood would go on feeding. */
  @Bean
  ApplicationListener<ContextClosedEvent> endFloodFirst(Demo demo) {
    return _ -> demo.close();
  }

  @Bean
  @ConditionalOnBooleanProperty(Twin.PROPERTY)
  InitializingBean endWithParent() {
    return Twin::endWithParent;
  }
}
