package duppy.spring;

import java.util.Arrays;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Runs each {@code Callable} and {@code StreamingResponseBody} on a request thread, unless the
 * application has shaped their executor. Spring Boot's has eight threads and one queue, in which
 * urgent work would wait behind bulk work.
 */
record CallableThreads(RequestThreads threads, ConfigurableApplicationContext context)
    implements WebMvcConfigurer, Ordered {
  private static final String EXECUTOR = "applicationTaskExecutor";

  /** After Spring Boot's if that sets an executor, and before the application's. */
  @Override
  public int getOrder() {
    return context.containsBean(EXECUTOR) ? 1 : HIGHEST_PRECEDENCE;
  }

  @Override
  public void configureAsyncSupport(AsyncSupportConfigurer async) {
    if (threads.areAllowed() && !isShapedByApplication()) {
      // The builder has the application's task decorators, which carry its context over.
      SimpleAsyncTaskExecutor executor =
          context
              .getBeanProvider(SimpleAsyncTaskExecutorBuilder.class)
              .getIfUnique(SimpleAsyncTaskExecutorBuilder::new)
              .virtualThreads(false)
              .build();
      executor.setThreadFactory(threads::newThread);
      async.setTaskExecutor(executor);
    }
  }

  private boolean isShapedByApplication() {
    if (!context.containsBean(EXECUTOR)) {
      return false;
    }
    ConfigurationPropertyName pool = ConfigurationPropertyName.of("spring.task.execution.pool");
    for (ConfigurationPropertySource source :
        ConfigurationPropertySources.get(context.getEnvironment())) {
      if (source.containsDescendantOf(pool) == ConfigurationPropertyState.PRESENT) {
        return true;
      }
    }
    return !isBoots(EXECUTOR)
        || !context
            .getBean(EXECUTOR)
            .getClass()
            .getPackageName()
            .matches("org.springframework.(core|scheduling).*")
        || !Stream.of(ThreadPoolTaskExecutorBuilder.class, ThreadPoolTaskExecutorCustomizer.class)
            .flatMap(type -> Arrays.stream(context.getBeanNamesForType(type, true, false)))
            .allMatch(this::isBoots);
  }

  private boolean isBoots(String bean) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    return beans.containsBeanDefinition(bean)
        && String.valueOf(beans.getBeanDefinition(bean).getFactoryBeanName())
            .startsWith("org.springframework.boot.");
  }
}
