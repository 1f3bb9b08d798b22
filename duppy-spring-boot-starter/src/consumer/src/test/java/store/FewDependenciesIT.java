package store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The starter needs none of its optional dependencies. No JVM here has the flag. */
@Timeout(60)
class FewDependenciesIT {
  private static final String CORE =
      "duppy.*|jspecify|commons-logging|jakarta.annotation-api|micrometer-(observation|commons)"
          + "|spring-(boot|boot-autoconfigure|core|beans|context|aop|expression)";
  private static final String TOMCAT =
      CORE + "|tomcat-embed-core|spring-(web|boot-web-server|boot-tomcat)";
  private static final String MVC =
      TOMCAT + "|spring-(webmvc|boot-webmvc|boot-servlet|boot-http-converter)";
  private static final String WEBFLUX =
      TOMCAT + "|reactor-core|reactive-streams|spring-(webflux|boot-webflux|boot-http-codec)";

  @Test
  void aProgramWithNoServerRunsItsJobAndEndsByItself() throws Exception {
    assertThat(run(CORE, 0)).contains("The job ran at rank 40", "It ranks no requests");
  }

  @Test
  void springMvcAloneIsEnough() throws Exception {
    assertThat(run(MVC, 0)).contains("The request ran at rank 40", "on plain virtual threads");
  }

  @Test
  void webFluxIsServedAndToldWhatDoesNotApply() throws Exception {
    assertThat(run(WEBFLUX, 0))
        .contains("The job ran at rank 40", "The request ran at rank none", "It ranks no requests");
  }

  @Test
  void requiredRankedThreadsFailTheStartWithTheManifestEntry() throws Exception {
    assertThat(run(MVC, 1, "--duppy.ranked-threads=Required"))
        .contains(
            "APPLICATION FAILED TO START",
            "duppy.ranked-threads is required",
            "Add-Opens: java.base/java.lang");
  }

  private static String run(String artifacts, int status, String... options) throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry ->
                Path.of(entry)
                    .getFileName()
                    .toString()
                    .matches("test-classes|(" + artifacts + ")-\\d.*\\.jar"))
            .collect(Collectors.joining(File.pathSeparator));
    Stream<String> command =
        Stream.of(
            "-cp", classPath, "minimal.Minimal", "--server.address=127.0.0.1", "--server.port=0");
    try (Jvm program = new Jvm(Stream.concat(command, Stream.of(options)).toArray(String[]::new))) {
      int exit = program.process.waitFor();
      assertThat(exit).as(program.log()).isEqualTo(status);
      return program.log();
    }
  }
}
