package duppy.benchmarks.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import duppy.benchmarks.harness.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The outcomes of any number of cases, and their JSON file. */
public record Results(List<Outcome> outcomes) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static Results read(Path file) throws IOException {
    return JSON.readValue(Files.readString(file), Results.class);
  }

  public void write(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.writeString(file, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n");
  }

  /** Adds an outcome, in place of an earlier one of the same case. */
  public Results with(Outcome outcome) {
    Stream<Outcome> others =
        outcomes.stream().filter(each -> !each.isOf(outcome.benchmark(), outcome.work()));
    return new Results(Stream.concat(others, Stream.of(outcome)).toList());
  }

  /** Keeps the cases that {@code rows} have, in their order. */
  public Results inOrderOf(List<Row> rows) {
    return new Results(
        rows.stream()
            .flatMap(
                row -> row.cases().stream().flatMap(work -> find(row.name(), work.name()).stream()))
            .toList());
  }

  Stream<Outcome> of(String row) {
    return outcomes.stream().filter(each -> each.benchmark().equals(row));
  }

  Optional<Outcome> find(String row, String caseName) {
    return outcomes.stream().filter(each -> each.isOf(row, caseName)).findFirst();
  }
}
