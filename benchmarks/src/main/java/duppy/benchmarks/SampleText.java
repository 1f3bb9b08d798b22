package duppy.benchmarks;

import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** A sample as one line, in which it travels from a contender's JVM. */
final class SampleText {
  private static final String BEFORE_NANOS = ";";

  private SampleText() {}

  static String encode(Sample sample) {
    String figures =
        sample.figures().entrySet().stream()
            .map(figure -> figure.getKey() + "=" + figure.getValue())
            .collect(Collectors.joining(" "));
    Histogram nanos = sample.nanos();
    if (nanos == null) {
      return figures;
    }
    ByteBuffer bytes = ByteBuffer.allocate(nanos.getNeededByteBufferCapacity());
    int length = nanos.encodeIntoCompressedByteBuffer(bytes);
    return figures
        + BEFORE_NANOS
        + Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
  }

  static Sample decode(String text) throws IOException {
    String[] parts = text.split(BEFORE_NANOS, 2);
    Map<Metric, Double> figures =
        Arrays.stream(parts[0].split(" "))
            .map(figure -> figure.split("=", 2))
            .collect(
                Collectors.toMap(pair -> Metric.valueOf(pair[0]), pair -> Double.valueOf(pair[1])));
    return new Sample(figures, parts.length == 1 ? null : histogram(parts[1]));
  }

  private static Histogram histogram(String text) throws IOException {
    try {
      return Histogram.decodeFromCompressedByteBuffer(
          ByteBuffer.wrap(Base64.getDecoder().decode(text)), 0);
    } catch (DataFormatException garbled) {
      throw new IOException("Its histogram is garbled.", garbled);
    }
  }
}
