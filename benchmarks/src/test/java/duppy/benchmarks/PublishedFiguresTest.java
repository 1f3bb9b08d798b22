package duppy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.report.Docs;
import duppy.benchmarks.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** To mend a failure, run {@code ./duppy bench --load docs/benchmarks.json --update-docs}. */
class PublishedFiguresTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("checkout"));
  private static final List<String> FILES =
      List.of(
          "README.md",
          "docs/benchmarks.json",
          "docs/benchmarks.md",
          "docs/microbenchmarks.md",
          "docs/tick-lateness.svg",
          "docs/web-overload.svg");

  @Test
  void thePagesAndChartsShowTheSavedResults(@TempDir Path copy) throws IOException {
    Files.createDirectory(copy.resolve("docs"));
    for (String file : FILES) {
      Files.copy(CHECKOUT.resolve(file), copy.resolve(file));
    }

    new Docs(copy).update(new Results(List.of()), Catalog.rows(new Sizes(false, 1)));

    for (String file : FILES) {
      assertThat(copy.resolve(file)).hasSameTextualContentAs(CHECKOUT.resolve(file));
    }
  }
}
