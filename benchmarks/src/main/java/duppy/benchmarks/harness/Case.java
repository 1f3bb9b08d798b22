package duppy.benchmarks.harness;

import java.time.Duration;
import java.util.List;

/**
 * One piece of work, whose contenders take turns at it.
 *
 * @param warmUp the length of each of the unreported rounds
 * @param length the length of a reported round
 * @param roundsPerJvm after how many reported rounds each contender gets a new JVM
 */
public record Case(
    String name,
    Duration warmUp,
    Duration length,
    int roundsPerJvm,
    List<Contender> contenders,
    List<Target> targets) {
  public static Case of(
      String name, int warmUpMillis, int millis, List<Contender> contenders, Target... targets) {
    return new Case(
        name,
        Duration.ofMillis(warmUpMillis),
        Duration.ofMillis(millis),
        Integer.MAX_VALUE,
        contenders,
        List.of(targets));
  }

  /** A case for JMH, whose operations are short enough to settle within a second. */
  public static Case brief(String name, List<Contender> contenders, Target... targets) {
    return of(name, 450, 300, contenders, targets);
  }

  /** Spreads five rounds over three JVMs, since a tail depends on how the code was compiled. */
  public Case overSeveralJvms() {
    return new Case(name, warmUp, length, 2, contenders, targets);
  }

  public Case among(List<Contender> chosen) {
    return new Case(name, warmUp, length, roundsPerJvm, chosen, targets);
  }

  public static String workers(int count) {
    return count == 1 ? "1 worker" : count + " workers";
  }
}
