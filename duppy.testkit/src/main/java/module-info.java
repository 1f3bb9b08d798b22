import org.jspecify.annotations.NullMarked;

/**
 * Tools for tests: a scheduler in virtual time, an in-memory transport, and the contract that every
 * pool must pass. Only the last needs JUnit.
 */
@NullMarked
module duppy.testkit {
  requires transitive duppy.api;
  requires transitive duppy.io.nio;
  requires static transitive org.jspecify;
  requires static org.junit.jupiter.api;

  exports duppy.testkit;
  exports duppy.testkit.contract;
}
