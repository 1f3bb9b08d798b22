package duppy.stress;

import java.util.List;
import java.util.regex.Pattern;

/** How long the race tests run, and in which JVMs. */
enum Depth {
  BRIEF(1, 400, List.of(Mode.TIERED)),
  FULL(5, 1000, List.of(Mode.TIERED, Mode.SHUFFLED, Mode.PORTABLE)),
  DEEP(10, 2000, List.of(Mode.values()));

  /** A JVM to run in. */
  enum Mode {
    TIERED("-XX:+TieredCompilation"),
    /** C2 alone, placing instructions at random wherever the memory model lets it. */
    SHUFFLED(
        "-XX:-TieredCompilation -XX:+UnlockDiagnosticVMOptions -XX:+StressLCM -XX:+StressGCM -XX:+StressIGVN"),
    C1("-XX:TieredStopAtLevel=1"),
    PORTABLE("-Dduppy.engine=portable");

    private static final Pattern WITH_COMPUTATIONS =
        Pattern.compile(
            "Resum|Signal|AgainstPark|FirstSlice|HandOvers|Channels|Scopes|AdmitAgainst|Tickets|PermitCounts");

    final String flags;

    Mode(String flags) {
      this.flags = flags;
    }

    boolean appliesTo(String test) {
      return this != PORTABLE || WITH_COMPUTATIONS.matcher(test).find();
    }

    /** A computation may only run on the engine that was asked for. */
    String jvmArguments() {
      return "--add-opens=java.base/java.lang=ALL-UNNAMED "
          + (this == PORTABLE ? "" : "-Dduppy.engine=mounted ")
          + flags;
    }
  }

  final int iterations;
  final int millisPerIteration;

  @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
  final List<Mode> modes;

  Depth(int iterations, int millisPerIteration, List<Mode> modes) {
    this.iterations = iterations;
    this.millisPerIteration = millisPerIteration;
    this.modes = modes;
  }
}
