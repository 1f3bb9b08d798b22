package duppy.integration.modules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The README and the pages under docs/ keep up with the code and with each other. */
class ManualTest {
  static List<Path> pages() throws IOException {
    try (Stream<Path> top = Files.list(Library.CHECKOUT);
        Stream<Path> docs = Files.walk(Library.CHECKOUT.resolve("docs"))) {
      return Stream.concat(top, docs).filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyJavaBlockIsAnExcerptOfACompiledFile(Path page) {
    assertThat(new Page(page).staleSamples(Library.CHECKOUT)).as("in %s", page).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyRelativeLinkResolves(Path page) {
    assertThat(new Page(page).brokenLinks()).as("in %s", page).isEmpty();
  }

  @Test
  void aStaleSampleIsNoticed(@TempDir Path checkout) throws IOException {
    Path sources = Files.createDirectories(checkout.resolve("m/src/main/java"));
    Files.writeString(sources.resolve("A.java"), "  one();\n  two();\n  three();\n");
    String text =
        """
        <!-- sample: m/src/main/java/A.java -->
        ```java
        one();
            two();
        ```
        ```sh
        ls
        ```
        <!-- sample: m/src/main/java/A.java -->
        ```java
        one();
        three();
        ```
        <!-- sample: m/src/main/java/B.java -->
        ```java
        one();
        ```
        ```java
        one();
        ```
        """;
    Page page = new Page(Files.writeString(checkout.resolve("page.md"), text));

    assertThat(page.staleSamples(checkout))
        .containsExactly(
            "m/src/main/java/A.java does not have these lines: one();\nthree();",
            "m/src/main/java/B.java is not a compiled file: one();",
            "no <!-- sample: PATH --> on the line before: one();");
  }

  @Test
  void aBrokenLinkIsNoticed(@TempDir Path folder) throws IOException {
    String text =
        """
        ## The `threads` pool, again
        [a](page.md) [b](#the-threads-pool-again) [c](https://example.org) `d[0](code)`
        [e](gone.md) [f](page.md#gone) ![g](gone.svg "title")
        """;
    Page page = new Page(Files.writeString(folder.resolve("page.md"), text));

    assertThat(page.brokenLinks()).containsExactly("gone.md", "page.md#gone", "gone.svg");
  }
}
