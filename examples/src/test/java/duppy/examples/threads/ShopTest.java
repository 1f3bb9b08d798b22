package duppy.examples.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ShopTest {
  @Test
  void eachRequestIsServedAtItsPriority() throws Exception {
    assertThat(run("--add-opens=java.base/java.lang=ALL-UNNAMED").lines())
        .containsExactly("/checkout served at direct(10)", "/report served at direct(40)");
  }

  @Test
  void withoutTheFlagTheErrorNamesItAndTheManifestEntry() throws Exception {
    assertThat(run("-Dno.flag"))
        .contains(
            "IllegalStateException",
            "--add-opens java.base/java.lang=duppy.api",
            "Add-Opens: java.base/java.lang");
  }

  private static String run(String flag) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java, flag, "-cp", System.getProperty("java.class.path"), Shop.class.getName())
            .redirectErrorStream(true)
            .start();
    try {
      return process.inputReader().readAllAsString();
    } finally {
      process.destroyForcibly();
    }
  }
}
