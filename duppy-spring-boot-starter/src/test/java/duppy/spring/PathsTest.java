package duppy.spring;

import static duppy.spring.Runners.SERVLET;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.util.pattern.PathPatternParser;

@ExtendWith(OutputCaptureExtension.class)
class PathsTest {
  private final WebApplicationContextRunner mvc =
      SERVLET
          .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
          .withUserConfiguration(Routes.class, Probe.class, Latch.class);

  @ParameterizedTest
  @CsvSource({
    "/reprot/**, /report/**",
    "/reports, /report",
    "/Report, /report",
    "repot, /report",
    "/exporrt/*, /export/*",
    "/export/life/{id}, /export/live/{id}"
  })
  void aSlipInAPathStopsTheStart(String typed, String meant) {
    mvc.withPropertyValues("duppy.tiers.bulk.paths=" + typed)
        .run(context ->
            assertThat(Runners.reportOf(context.getStartupFailure()))
                .contains('"' + typed + '"', "Write " + meant + ","));
  }

  @Test
  void aPathThatMatchesNothingElseIsLogged(CapturedOutput log) {
    mvc.withBean(
            RouterFunction.class,
            () ->
                RouterFunctions.route()
                    .GET("/reports/{id}", _ -> ServerResponse.ok().build())
                    .build())
        .withPropertyValues(
            "duppy.tiers.bulk.paths=/admin/**, /report/**, export/a, /reports/*, /hello.txt, /**/*.csv")
        .run(context -> assertThat(context).hasNotFailed());
    assertThat(log).containsOnlyOnce("matches no route").contains("has /admin/**");
  }

  @Configuration(proxyBeanMethods = false)
  static class AnyCase implements WebMvcConfigurer {
    @Override
    public void configurePathMatch(PathMatchConfigurer paths) {
      PathPatternParser parser = new PathPatternParser();
      parser.setCaseSensitive(false);
      paths.setPatternParser(parser);
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class Ant implements WebMvcConfigurer {
    @Override
    public void configurePathMatch(PathMatchConfigurer paths) {
      paths.setPatternParser(null);
    }
  }

  @Test
  void pathsFollowARouterThatIgnoresCase() {
    assertBulk(mvc.withUserConfiguration(AnyCase.class), "/EXPORT/a");
  }

  @Test
  void pathsFollowARouterWithAntPatterns() {
    assertBulk(mvc.withUserConfiguration(Ant.class), "/export//100%25");
  }

  private static void assertBulk(WebApplicationContextRunner runner, String path) {
    runner
        .withPropertyValues("duppy.tiers.bulk.paths=/export/*")
        .run(context -> {
          var result =
              MockMvcBuilders.webAppContextSetup(context)
                  .build()
                  .perform(MockMvcRequestBuilders.get(URI.create(path)));
          assertThat(result.andReturn().getResponse().getContentAsString()).isEqualTo("bulk");
        });
  }
}
