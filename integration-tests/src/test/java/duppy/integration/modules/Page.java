package duppy.integration.modules;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page of the manual, which can list what in it has gone out of date. */
final class Page {
  private static final Pattern FENCED =
      Pattern.compile(
          "(?:<!-- sample: *(?<source>\\S+) *--> *\\n)?^ *```(?<language>\\w*) *\\n(?<code>.*?)^ *``` *$",
          Pattern.DOTALL | Pattern.MULTILINE);
  private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)[^)]*\\)");

  private final Path file;
  private final String text;

  Page(Path file) {
    this.file = file;
    this.text = String.join("\n", lines(file));
  }

  /** Returns a complaint for each Java block that is not an excerpt of the source file it names. */
  List<String> staleSamples(Path checkout) {
    List<String> complaints = new ArrayList<>();
    Matcher block = FENCED.matcher(text);
    while (block.find()) {
      if (block.group("language").equalsIgnoreCase("java")) {
        List<String> code = unindented(block.group("code").lines());
        fault(checkout, block.group("source"), code)
            .ifPresent(fault -> complaints.add(fault + ": " + String.join("\n", code)));
      }
    }
    return complaints;
  }

  private static Optional<String> fault(Path checkout, String source, List<String> code) {
    if (source == null) {
      return Optional.of("no <!-- sample: PATH --> on the line before");
    }
    Path file = checkout.resolve(source);
    if (!source.matches(".*/src/(main|test)/java/.*\\.java") || !Files.isRegularFile(file)) {
      return Optional.of(source + " is not a compiled file");
    }
    if (Collections.indexOfSubList(unindented(lines(file).stream()), code) < 0) {
      return Optional.of(source + " does not have these lines");
    }
    return Optional.empty();
  }

  /** Returns the relative links that lead to no file, or to no heading of that file. */
  List<String> brokenLinks() {
    return LINK.matcher(prose().replaceAll("`[^`\n]*`", ""))
        .results()
        .map(link -> link.group(1))
        .filter(link -> !resolves(URI.create(link)))
        .toList();
  }

  private boolean resolves(URI link) {
    if (link.isAbsolute()) {
      return true;
    }
    Path target = link.getPath().isEmpty() ? file : file.resolveSibling(link.getPath());
    if (!Files.exists(target)) {
      return false;
    }
    return link.getFragment() == null
        || !target.toString().endsWith(".md")
        || new Page(target).anchors().contains(link.getFragment());
  }

  private List<String> anchors() {
    return prose()
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.replaceAll("^#+ *|[^\\p{L}\\p{N} _-]", ""))
        .map(heading -> heading.replace(' ', '-').toLowerCase(Locale.ROOT))
        .toList();
  }

  private String prose() {
    return FENCED.matcher(text).replaceAll("");
  }

  private static List<String> unindented(Stream<String> lines) {
    return lines.map(String::strip).toList();
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
