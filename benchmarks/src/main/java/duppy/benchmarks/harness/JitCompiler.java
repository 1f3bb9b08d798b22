package duppy.benchmarks.harness;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** The JVM's compiler, which takes a whole core while it works, and so must not be timed. */
public final class JitCompiler {
  private static final int MOST_STEPS = 20;
  private static final int QUIET_STEPS = 2;

  /** Some time under the load that is to be measured. */
  public interface Step<E extends Exception> {
    void run() throws E;
  }

  private JitCompiler() {}

  /** Repeats a step until the compiler takes no more than {@code share} of its time. */
  public static <E extends Exception> void repeatUntilQuiet(double share, Step<E> step) throws E {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (int steps = 0, quiet = 0; quiet < QUIET_STEPS && steps < MOST_STEPS; steps++) {
      long beforeMillis = compiler.getTotalCompilationTime();
      long beganNanos = System.nanoTime();
      step.run();
      long compiledMillis = compiler.getTotalCompilationTime() - beforeMillis;
      quiet = compiledMillis * 1e6 <= share * (System.nanoTime() - beganNanos) ? quiet + 1 : 0;
    }
  }
}
