package duppy.benchmarks.contention;

import duppy.benchmarks.harness.Verify;

/**
 * Fixed amounts of work. A spin on the clock would count time off the core as work done, and so
 * reward whoever runs the most threads at once.
 */
final class Cpu {
  private static final int TRIALS = 1_000;
  private static final int TRIAL_STEPS = 100_000;

  private final double stepsPerMicro;

  private Cpu(double stepsPerMicro) {
    this.stepsPerMicro = stepsPerMicro;
  }

  /** Calibrates on the first call, for which the processors should be idle. */
  static Cpu calibrated() {
    return Once.CPU;
  }

  /** Does what takes that long on a core of its own. */
  void compute(int micros) {
    run((int) stepsIn(micros));
  }

  /** Calibrations differ between JVMs by several per cent, but a step is the same work in all. */
  double stepsIn(double micros) {
    return micros * stepsPerMicro;
  }

  /** The fastest trial is one that was compiled and that nothing interrupted. */
  private static Cpu calibrate() {
    long fastestNanos = Long.MAX_VALUE;
    for (int i = 0; i < TRIALS; i++) {
      long began = System.nanoTime();
      run(TRIAL_STEPS);
      fastestNanos = Math.min(fastestNanos, System.nanoTime() - began);
    }
    return new Cpu(TRIAL_STEPS * 1e3 / fastestNanos);
  }

  /** Each step needs the one before, and the check needs the last, so none can be left out. */
  private static void run(int steps) {
    long state = steps | 1;
    for (int i = 0; i < steps; i++) {
      state = (state ^ (state >>> 32)) * 0x9E3779B97F4A7C15L;
    }
    Verify.that(state != 0, "A step that maps only zero to zero gave zero.");
  }

  private static final class Once {
    static final Cpu CPU = calibrate();
  }
}
