package duppy.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;

/** A copy of the project's pages that have figures, for a test to rewrite. */
final class Checkout {
  static final Path ROOT = Path.of(System.getProperty("checkout"));
  static final List<String> PAGES =
      List.of("README.md", "docs/benchmarks.md", "docs/microbenchmarks.md");

  private Checkout() {}

  static void copyPagesTo(Path folder) throws IOException {
    Files.createDirectory(folder.resolve("docs"));
    for (String page : PAGES) {
      Files.copy(ROOT.resolve(page), folder.resolve(page));
    }
  }

  static String textOfChart(Path folder, String file) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(folder.resolve("docs").resolve(file).toFile())
        .getDocumentElement()
        .getTextContent();
  }
}
