package duppy.testkit.contract;

import duppy.api.Pool;
import duppy.api.Priority;
import duppy.testkit.internal.contract.Subject;
import duppy.testkit.internal.contract.Suite;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/**
 * The tests that every pool must pass. Extend it among your JUnit tests and write {@link #newPool}.
 *
 * <p>It asks the pool what each worker accepts, where Threaded tasks run and whether it grows, and
 * holds it to those answers, on real threads. It runs once for each computation engine; the mounted
 * one is reported as skipped unless the JVM has its {@code --add-opens} flag.
 */
public abstract class PoolContract {
  /** For JUnit. */
  protected PoolContract() {}

  /** {@return a new pool} It is called for each test, on any thread. */
  protected abstract Pool<Priority> newPool();

  /**
   * {@return how many bodies the pool lets in at once} Override it if {@link Pool#enter} enforces a
   * limit, to have that tested too. The default, {@link Integer#MAX_VALUE}, claims none.
   */
  protected int mostBodiesAtOnce() {
    return Integer.MAX_VALUE;
  }

  /** {@return how long one test may take before it counts as hung} The default is 20 s. */
  protected Duration patience() {
    return Duration.ofSeconds(20);
  }

  /** {@return the tests, in one group for the pool alone and one for each engine} For JUnit. */
  @TestFactory
  @SuppressWarnings("exports") // Were JUnit transitive, every user of the module would need it.
  public final Stream<DynamicNode> poolContract() {
    return Suite.of(new Subject(this::newPool, mostBodiesAtOnce(), patience()));
  }
}
