package duppy.benchmarks.harness;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Duppy or a peer. Making a workload starts nothing: its first round does. */
public record Contender(String name, Workload workload) {
  public static final String DUPPY = "duppy";

  /** Names a contender after a constant: {@code NETTY_NIO} is {@code netty-nio}. */
  public static String nameOf(Enum<?> kind) {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static <K extends Enum<K>> List<Contender> each(
      List<K> kinds, Function<K, Workload> workload) {
    return kinds.stream().map(kind -> new Contender(nameOf(kind), workload.apply(kind))).toList();
  }
}
