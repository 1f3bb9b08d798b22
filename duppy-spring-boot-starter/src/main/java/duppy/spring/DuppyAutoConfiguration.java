package duppy.spring;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.micrometer.SchedulerMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.util.function.SingletonSupplier;

/** Gives an application its tiers, unless {@code duppy.enabled} is false. */
// Spring Boot asks the providers of a pool's metadata in the order of their definitions.
@AutoConfiguration(
    beforeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
@Conditional(OnDuppyEnabled.class)
@EnableConfigurationProperties(DuppyProperties.class)
@Import({
  ServletConfiguration.class,
  PropagationConfiguration.class,
  HikariMetadataConfiguration.class
})
public final class DuppyAutoConfiguration {
  private static final Log log = LogFactory.getLog("duppy");
  private static final String OWN_SCHEDULER = "duppyScheduler";

  /** A handler that computes for a second or two is no fault, since urgent work preempts it. */
  private static final Duration STALL = Duration.ofSeconds(10);

  DuppyAutoConfiguration() {}

  /**
   * It is no {@code Lifecycle}, so it runs on while the context is paused. It is closed as beans
   * are destroyed, which is after the server has finished the requests that wait at a gate.
   */
  @Bean(name = OWN_SCHEDULER, initMethod = "start")
  @ConditionalOnMissingBean
  @Fallback
  Scheduler<Priority> duppyScheduler(DuppyProperties properties, ApplicationContext context) {
    Scheduler.Builder<Priority> builder =
        Scheduler.standard()
            .daemon()
            .stallAfter(STALL)
            .onFatal(
                cause -> AvailabilityChangeEvent.publish(context, cause, LivenessState.BROKEN));
    List<TierDefinition> tiers = TierDefinitions.of(properties);
    tiers.forEach(tier -> tier.band(tiers).ifPresent(builder::band));
    if (properties.pool() == null) {
      return builder.build();
    }
    try {
      return builder.pool(properties.pool()).build();
    } catch (IllegalArgumentException unknown) {
      throw new SetupException(
          "duppy.pool cannot be \"" + properties.pool() + "\".",
          String.valueOf(unknown.getMessage()));
    }
  }

  @Bean
  Tiers duppyTiers(
      Scheduler<Priority> scheduler, DuppyProperties properties, ApplicationContext context) {
    PropertyNames.check(context.getEnvironment());
    List<TierDefinition> tiers = TierDefinitions.of(properties);
    if (context.containsBean(OWN_SCHEDULER) && context.getBean(OWN_SCHEDULER).equals(scheduler)) {
      return new Tiers(scheduler, tiers);
    }
    if (properties.pool() != null) {
      throw new SetupException(
          "duppy.pool cannot reach the application's own Scheduler bean.",
          "Remove that bean, or choose the pool in its builder in place of the property.");
    }
    properties
        .tiers()
        .forEach((name, given) -> {
          if (given.setsLimit()) {
            throw new SetupException(
                "The limits under duppy.tiers.%s cannot reach the application's own Scheduler bean."
                    .formatted(name),
                "Remove that bean, or give it a Band with those limits in place of the properties.");
          }
        });
    log.info(
        "Duppy's tiers use the application's own Scheduler, and so its bands as their limits.");
    return new Tiers(scheduler, tiers.stream().map(TierDefinition::withoutLimits).toList());
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static TierPostProcessor duppyTierPostProcessor(ObjectProvider<Tiers> tiers) {
    return new TierPostProcessor(SingletonSupplier.of(tiers::getObject));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static PoolPostProcessor duppyPoolPostProcessor(ObjectProvider<Tiers> tiers) {
    return new PoolPostProcessor(SingletonSupplier.of(tiers::getObject));
  }

  @Bean
  SmartInitializingSingleton duppyScopeNotice(ObjectProvider<RequestThreads> threads) {
    return () -> {
      if (threads.getIfAvailable() == null) {
        log.info(
            "Duppy ranks this application's @Tier jobs and its pooled connections. It ranks no"
                + " requests, since it is no servlet application: @Tier on handlers and"
                + " duppy.tiers.NAME.paths have no effect.");
      }
    };
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Meters {
    @Bean
    @ConditionalOnMissingBean
    SchedulerMetrics duppyMetrics(Tiers tiers) {
      return new SchedulerMetrics(tiers.scheduler)
          .byTier(
              tiers.all.stream()
                  .collect(Collectors.toMap(TierDefinition::name, TierDefinition::rank)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    DuppyEndpoint duppyEndpoint(Tiers tiers, ObjectProvider<RequestThreads> threads) {
      RequestThreads ofServer = threads.getIfAvailable();
      return new DuppyEndpoint(tiers, () -> ofServer != null && ofServer.areRankedAndInUse());
    }
  }
}
