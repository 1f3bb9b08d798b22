import org.jspecify.annotations.NullMarked;

/** A priority task scheduler: its interfaces, its IVars, and the engine that all pools share. */
@NullMarked
module duppy.api {
  requires static transitive org.jspecify;
  requires static java.management;
  requires static jdk.jfr;
  requires static jdk.management;

  exports duppy.api;
  exports duppy.api.ivar;
  exports duppy.api.spi;
  exports duppy.api.sync;
  exports duppy.api.internal.computation to
      duppy.testkit;
  exports duppy.api.internal.engine to
      duppy.io.nio,
      duppy.jdbc,
      duppy.testkit;
  exports duppy.api.internal.library to
      duppy.io.nio,
      duppy.jdbc,
      duppy.testkit;
  exports duppy.api.internal.platform to
      duppy.testkit;
  exports duppy.api.internal.queue to
      duppy.testkit;
  exports duppy.api.internal.runner to
      duppy.testkit;
  exports duppy.api.internal.support to
      duppy.testkit;
  exports duppy.api.internal.timer to
      duppy.testkit;
  exports duppy.api.internal.worker to
      duppy.testkit;

  uses duppy.api.internal.library.PollerProvider;
  uses duppy.api.spi.PoolProvider;
}
