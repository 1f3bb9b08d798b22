package duppy.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Markdown file with named blocks of figures, which are generated. The rest is its author's. */
record Page(Path file, String text) {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)(<!-- figures: ([\\w-]+) -->\n).*?(<!-- end of figures -->)");
  private static final String UNMEASURED = "These figures have not been measured yet.\n";

  static Page read(Path file) throws IOException {
    return new Page(file, Files.readString(file));
  }

  boolean has(String block) {
    return BLOCK.matcher(text).results().anyMatch(each -> each.group(2).equals(block));
  }

  /** Fills each block with what {@code figures} gives for its name. */
  Page filledBy(UnaryOperator<String> figures) {
    return new Page(
        file,
        BLOCK
            .matcher(text)
            .replaceAll(block -> {
              String body = figures.apply(block.group(2));
              return Matcher.quoteReplacement(
                  block.group(1)
                      + "\n"
                      + (body.isEmpty() ? UNMEASURED : body)
                      + "\n"
                      + block.group(3));
            }));
  }

  void write() throws IOException {
    Files.writeString(file, text);
  }
}
