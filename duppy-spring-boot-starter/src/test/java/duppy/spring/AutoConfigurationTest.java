package duppy.spring;

import static duppy.spring.Runners.PLAIN;
import static duppy.spring.Runners.SERVLET;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.micrometer.SchedulerMetrics;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.mock.web.MockMultipartFile;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.servlet.HandlerInterceptor;

@ExtendWith(OutputCaptureExtension.class)
class AutoConfigurationTest {
  @ParameterizedTest
  @ValueSource(strings = {"false", "OFF"})
  void whenDisabledItAddsNoBean(String value) {
    SERVLET
        .withPropertyValues("duppy.enabled=" + value, "duppy.tiers.blk.paths={")
        .run(context ->
            assertThat(context.getBeanDefinitionNames()).noneMatch(name -> name.contains("duppy")));
  }

  @Test
  void withNoServletsItSaysWhatDoesNotApply(CapturedOutput log) {
    PLAIN.run(context ->
        assertThat(context).hasSingleBean(Tiers.class).doesNotHaveBean(RequestGates.class));
    new ReactiveWebApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(DuppyAutoConfiguration.class))
        .run(context ->
            assertThat(context).hasSingleBean(Tiers.class).doesNotHaveBean(RequestGates.class));
    assertThat(StringUtils.countOccurrencesOf(log.getOut(), "It ranks no requests")).isEqualTo(2);
  }

  @Test
  void itsThreadsDoNotKeepTheJvmAliveAndEndWithTheContext() throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    List<Scheduler<?>> scheduler = new ArrayList<>();
    PLAIN.run(context -> {
      scheduler.add(context.getBean(Scheduler.class));
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> !before.contains(thread) && thread.getName().startsWith("duppy-"))
          .isNotEmpty()
          .allMatch(Thread::isDaemon);
    });
    assertThat(scheduler.getFirst().awaitTermination(Duration.ZERO)).isTrue();
  }

  @Test
  void theEndpointIsABeanOnlyOnceItIsExposed() {
    SERVLET.run(context -> assertThat(context).doesNotHaveBean(DuppyEndpoint.class));
    SERVLET
        .withPropertyValues("management.endpoints.web.exposure.include=duppy")
        .run(context ->
            assertThat(context.getBean(DuppyEndpoint.class).report().tiers().keySet())
                .containsExactly("critical", "normal", "bulk"));
  }

  @Test
  void requiredRankedThreadsFailTheStartWhereThereAreNone() {
    SERVLET
        .withPropertyValues("duppy.ranked-threads=REQUIRED", "spring.threads.virtual.enabled=false")
        .run(context ->
            assertThat(Runners.reportOf(context.getStartupFailure()))
                .contains("spring.threads.virtual.enabled is false"));
  }

  @Configuration(proxyBeanMethods = false)
  static class OwnBeans {
    @Bean(initMethod = "start")
    Scheduler<Priority> scheduler() {
      return Scheduler.standard().build();
    }

    @Bean
    SchedulerMetrics metrics(Scheduler<Priority> s) {
      return new SchedulerMetrics(s);
    }
  }

  @Test
  void itBacksOffFromTheApplicationsSchedulerAndMeters() {
    SERVLET
        .withUserConfiguration(OwnBeans.class)
        .run(context -> {
          assertThat(context).hasSingleBean(Scheduler.class).hasSingleBean(SchedulerMetrics.class);
          assertThat(context.getBean(Tiers.class).scheduler).isSameAs(context.getBean("scheduler"));
        });
    SERVLET
        .withUserConfiguration(OwnBeans.class)
        .withPropertyValues("duppy.tiers.bulk.max-wait=1s")
        .run(context ->
            assertThat(Runners.reportOf(context.getStartupFailure()))
                .contains("duppy.tiers.bulk", "own Scheduler"));
    SERVLET
        .withUserConfiguration(OwnBeans.class)
        .withPropertyValues("duppy.pool=domains:4")
        .run(context ->
            assertThat(Runners.reportOf(context.getStartupFailure()))
                .contains("duppy.pool", "own Scheduler"));
  }

  record Injected(ThreadFactory threads, HandlerInterceptor interceptor) {}

  @Test
  void itsBeansDoNotCompeteWithTheApplications() {
    ThreadFactory threads = Thread::new;
    HandlerInterceptor interceptor = new HandlerInterceptor() {};
    SERVLET
        .withBean("ownThreads", ThreadFactory.class, () -> threads)
        .withBean("ownInterceptor", HandlerInterceptor.class, () -> interceptor)
        .withBean(Injected.class)
        .run(context ->
            assertThat(context.getBean(Injected.class))
                .isEqualTo(new Injected(threads, interceptor)));
  }

  @RestController
  static class Casts {
    @PostMapping("/cast")
    String cast(HttpServletRequest request) {
      return ((MultipartHttpServletRequest) request).getFile("file").getName();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void mockMvcSeesTheTiersWithTheFiltersAndWithout(boolean hasFilters) {
    SERVLET
        .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
        .withUserConfiguration(Routes.class, Casts.class, Probe.class, Latch.class)
        .run(context -> {
          var builder = MockMvcBuilders.webAppContextSetup(context);
          if (hasFilters) {
            context
                .getBeansOfType(FilterRegistrationBean.class)
                .values()
                .forEach(each -> builder.addFilter(each.getFilter()));
          }
          MockMvc mvc = builder.build();
          assertThat(
                  mvc.perform(MockMvcRequestBuilders.get("/report"))
                      .andReturn()
                      .getResponse()
                      .getContentAsString())
              .isEqualTo("bulk");
          var upload =
              MockMvcRequestBuilders.multipart("/cast")
                  .file(new MockMultipartFile("file", new byte[1]));
          assertThat(mvc.perform(upload).andReturn().getResponse().getContentAsString())
              .isEqualTo("file");
          assertThat(context.getBean(Probe.class).tier()).isEqualTo("none");
          assertThat(context.getBean(Scheduler.class).snapshot().gates())
              .allMatch(gate -> gate.inside() == 0);
        });
  }
}
