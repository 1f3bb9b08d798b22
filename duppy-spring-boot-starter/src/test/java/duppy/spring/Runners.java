package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;

/** Contexts with the starter and little else. */
final class Runners {
  static final ApplicationContextRunner PLAIN =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(DuppyAutoConfiguration.class));

  static final WebApplicationContextRunner SERVLET =
      new WebApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(DuppyAutoConfiguration.class));

  private Runners() {}

  /** Returns what Spring Boot would print for a start that failed. */
  static String reportOf(Throwable failure) {
    assertThat(failure).as("the failure of the start").isNotNull();
    FailureAnalysis analysis = new SetupFailureAnalyzer().analyze(failure);
    assertThat(analysis).as("an analysis of %s", failure).isNotNull();
    return analysis.getDescription() + " " + analysis.getAction();
  }
}
