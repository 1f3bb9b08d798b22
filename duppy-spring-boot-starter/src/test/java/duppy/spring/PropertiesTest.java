package duppy.spring;

import static duppy.spring.Runners.SERVLET;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import tools.jackson.databind.json.JsonMapper;

class PropertiesTest {
  @Test
  void theTiersHaveTheirDefaults() {
    SERVLET.run(context -> {
      assertThat(context.getBean(Tiers.class).all)
          .containsExactly(
              TierDefinition.unlimited("critical", 4),
              TierDefinition.unlimited("normal", 10),
              new TierDefinition(
                  "bulk", Priority.direct(40), List.of(), Duration.ofSeconds(10), 1000, 0.05));
      assertThat(context.getBean(Scheduler.class).snapshot().bands())
          .extracting(Snapshot.BandCount::from)
          .containsExactly(40);
    });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bulk.max-wait=2s         | bulk.max-pending=2000   | bulk.min-share=0.1",
        "BULK.MAX-WAIT=2S         | Bulk.maxPending=2,000   | bulk.min_share=10%",
        "bulk.max-wait=2000 MS    | bulk.max-pending=2_000  | bulk.min-share=10 %",
        "bulk.max-wait=2 Seconds  | bulk.max-pending=2000   | bulk.min-share=0.10",
        "bulk.max-wait=2.0sec     | bulk.max-pending=2000   | bulk.min-share=10.0%",
        "bulk.max-wait=pt2s       | bulk.max-pending=+2000  | bulk.min-share=.1"
      })
  void limitsAreReadAsPeopleTypeThem(String wait, String pending, String share) {
    SERVLET
        .withPropertyValues("duppy.tiers." + wait, "duppy.tiers." + pending, "duppy.tiers." + share)
        .run(context ->
            assertThat(context.getBean(Tiers.class).all.getLast())
                .isEqualTo(
                    new TierDefinition(
                        "bulk", Priority.direct(40), List.of(), Duration.ofSeconds(2), 2000, 0.1)));
  }

  @Test
  void environmentVariablesSetTiersAndAServiceNamedDuppyIsNoMistake() {
    Map<String, Object> variables =
        Map.of(
            "DUPPY_TIERS_BULK_MAX_WAIT", "3s",
            "DUPPY_TIERS_BULK_MAXPENDING", "None",
            "DUPPY_TIERS_NIGHTJOBS_RANK", "60",
            "DUPPY_SERVICE_PORT", "80");
    String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    SERVLET
        .withInitializer(context ->
            context
                .getEnvironment()
                .getPropertySources()
                .replace(name, new SystemEnvironmentPropertySource(name, variables)))
        .run(context -> {
          Tiers tiers = context.getBean(Tiers.class);
          assertThat(tiers.find("bulk").maxWait()).hasSeconds(3);
          assertThat(tiers.find("bulk").maxPending()).isNull();
          assertThat(tiers.find("Night-Jobs").rank()).isEqualTo(60);
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "duppy.tiers.blk.paths=/a              | duppy.tiers.blk is not      | duppy.tiers.blk.rank",
        "duppy.tiers.bulk.max-wiat=1s          | duppy.tiers.bulk.max-wiat   | max-wait",
        "duppy.tier.bulk.paths=/a              | duppy.tier.bulk.paths       | duppy.tiers.NAME",
        "duppy.propogate-to=a                  | duppy.propogate-to          | propagate-to",
        "duppy.tiers.bulk.max-wait=soon        | max-wait cannot be \"soon\" | 10s",
        "duppy.tiers.bulk.max-wait=0s          | max-wait cannot be \"0s\"   | above 0",
        "duppy.tiers.bulk.max-pending=0        | bulk.max-pending cannot     | 1 or more",
        "duppy.tiers.bulk.max-pending=1,5      | bulk.max-pending cannot     | whole number",
        "duppy.tiers.bulk.min-share=5          | bulk.min-share cannot       | 5%",
        "duppy.tiers.normal.min-share=96%      | normal.min-share=0.96       | Lower",
        "duppy.tiers.bulk.rank=64              | bulk.rank cannot be \"64\"  | 63",
        "duppy.tiers.slow.rank=40              | bulk and slow both          | duppy.tiers.slow.rank",
        "duppy.tiers.bulk.paths=/a/{id         | \"/a/{id\"                  | /report/**",
        "duppy.tiers.bulk.paths=/a/**/b        | \"/a/**/b\"                 | /report/**",
        "duppy.tiers.bulk.paths=/a**           | \"/a**\"                    | /report/**",
        "duppy.tiers.bulk.paths=/a/** /b/**    | \"/a/** /b/**\"             | commas",
        "duppy.tiers.bulk.paths=http://host/a  | \"http://host/a\"           | /report/**",
        "duppy.propagate-to=stock/api          | \"stock/api\"               | *.internal",
        "duppy.pool=domians                    | duppy.pool cannot           | domains"
      })
  void aMistakeStopsTheStartAndNamesItsMend(String property, String mistake, String mend) {
    SERVLET
        .withPropertyValues(property)
        .run(context ->
            assertThat(Runners.reportOf(context.getStartupFailure())).contains(mistake, mend));
  }

  @Test
  void onePatternCannotBeInTwoTiers() {
    SERVLET
        .withPropertyValues("duppy.tiers.bulk.paths=/a/**", "duppy.tiers.critical.paths=a/**")
        .run(context ->
            assertThat(Runners.reportOf(context.getStartupFailure()))
                .contains("/a/**", "critical has it too"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"duppy.enabled=flase", "duppy.ranked-threads=yes"})
  void aMisspeltSwitchStopsTheStart(String property) {
    SERVLET
        .withPropertyValues(property)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasStackTraceContaining(property.substring(0, property.indexOf('='))));
  }

  @Test
  void eachPropertyHasMetadata() throws IOException {
    List<String> expected = new ArrayList<>(List.of("duppy.tiers"));
    PropertyNames.OF_DUPPY.forEach(name -> expected.add("duppy." + name));
    for (String tier : List.of("critical", "normal", "bulk")) {
      PropertyNames.OF_TIER.forEach(name -> expected.add("duppy.tiers." + tier + "." + name));
    }
    try (InputStream file =
        URI.create(
                Tier.class.getProtectionDomain().getCodeSource().getLocation()
                    + "META-INF/spring-configuration-metadata.json")
            .toURL()
            .openStream()) {
      assertThat(new JsonMapper().readTree(file).get("properties").findValuesAsString("name"))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
    assertThat(DuppyProperties.class.getRecordComponents())
        .hasSize(PropertyNames.OF_DUPPY.size() + 1);
    assertThat(DuppyProperties.TierProperties.class.getRecordComponents())
        .hasSameSizeAs(PropertyNames.OF_TIER);
  }
}
