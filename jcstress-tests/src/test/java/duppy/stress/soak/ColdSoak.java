package duppy.stress.soak;

import java.io.IOException;
import java.time.Duration;

/** A short soak for a new JVM, whose random warm-up gets nothing done, as on a busy machine. */
final class ColdSoak {
  private ColdSoak() {}

  public static void main(String[] arguments) throws IOException {
    new Soak(System.out::println, Duration.ZERO).random(Duration.ofSeconds(2));
  }
}
