import org.jspecify.annotations.NullMarked;

/** Publishes a scheduler's snapshots as Micrometer meters. */
@NullMarked
module duppy.micrometer {
  requires transitive duppy.api;
  requires transitive micrometer.core;

  exports duppy.micrometer;
}
