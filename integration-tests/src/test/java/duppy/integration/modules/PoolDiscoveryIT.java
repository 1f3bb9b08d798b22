package duppy.integration.modules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One program, compiled once, is launched with different modules beside it. */
@ParameterizedClass
@EnumSource(Launch.Mode.class)
class PoolDiscoveryIT {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static Path program;

  @Parameter Launch.Mode mode;

  @BeforeAll
  static void compileTheProgram(@TempDir Path scratch) {
    program = scratch.resolve("classes");
    Path sources = Library.CHECKOUT.resolve("integration-tests/src/consumer/src/main/java");
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "--module-path",
                Library.path("duppy.api") + File.pathSeparator + Library.onClassPath("jspecify-"),
                "-d",
                program.toString(),
                sources.resolve("module-info.java").toString(),
                sources.resolve("consumer/Main.java").toString());
    assertThat(status).isZero();
  }

  private Launch with(String... pools) {
    return new Launch(mode, program, List.of(pools));
  }

  private Launch withEveryPool() {
    return new Launch(mode, program, Library.POOLS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"domains", "threads", "growing"})
  void theOnlyPoolModulePresentIsChosen(String pool) throws Exception {
    assertThat(with("duppy.pool." + pool).output()).startsWith("hello pool=" + pool + " ");
  }

  @Test
  void amongSeveralDomainsIsChosenWithAWorkerPerCore() throws Exception {
    assertThat(withEveryPool().output()).startsWith("hello pool=domains workers=" + CORES + " ");
  }

  @Test
  void thePropertyComesBeforeTheDefaultHoweverItIsTyped() throws Exception {
    assertThat(withEveryPool().property(" Growing : 3 - 5 ").output())
        .startsWith("hello pool=growing workers=3 ");
  }

  @Test
  void thePropertyComesBeforeTheOnlyModule() throws Exception {
    assertThat(with("duppy.pool.threads").property("growing").failure())
        .contains("growing", "threads");
  }

  @Test
  void theBuilderComesBeforeTheProperty() throws Exception {
    assertThat(withEveryPool().property("growing").builder("threads:3").output())
        .startsWith("hello pool=threads workers=3 ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "domains:3 domains 3",
        "selective-domains:0-7,8-63 selective-domains 2",
        "threads:2 threads 2",
        "growing:1-8 growing 1"
      })
  void withNoJvmFlagEveryPoolIsFoundAndComputationsWork(String spec, String pool, int workers)
      throws Exception {
    assertThat(withEveryPool().builder(spec).output())
        .isEqualTo("hello pool=%s workers=%d engine=portable", pool, workers);
  }

  @Test
  void openingJavaLangGivesTheMountedEngine() throws Exception {
    assertThat(withEveryPool().openingJavaLang().builder("domains:1").output())
        .isEqualTo("hello pool=domains workers=1 engine=mounted");
  }

  @Test
  void bothEnginesRunWithoutFlightRecorderAndManagement() throws Exception {
    Launch launch = withEveryPool().onJavaBaseAlone().builder("domains:1");

    assertThat(launch.output()).isEqualTo("hello pool=domains workers=1 engine=portable");
    assertThat(launch.openingJavaLang().output())
        .isEqualTo("hello pool=domains workers=1 engine=mounted");
  }

  @Test
  void anUnknownNameIsAnsweredWithThePoolsFound() throws Exception {
    assertThat(withEveryPool().builder("fibers:2").failure())
        .contains("fibers", "selective-domains", "threads", "growing");
  }

  @Test
  void badArgumentsAreAnsweredWithTheirForm() throws Exception {
    assertThat(withEveryPool().property("growing:lots").failure()).contains("lots", "growing:1-8");
  }

  @Test
  void withNoProviderTheErrorNamesAModuleToAdd() throws Exception {
    assertThat(with().failure()).contains("IllegalStateException", "duppy.pool.domains");
  }

  @Test
  void withSeveralButNoDomainsTheErrorListsThemAndHowToChoose() throws Exception {
    assertThat(with("duppy.pool.threads", "duppy.pool.growing").failure())
        .contains("IllegalStateException", "threads", "growing", "duppy.pool");
  }
}
