import org.jspecify.annotations.NullMarked;

/** Sockets that read top to bottom, and the channel readiness behind a scheduler's events. */
@NullMarked
module duppy.io.nio {
  requires transitive duppy.api;
  requires static transitive org.jspecify;

  exports duppy.io.nio;

  provides duppy.api.internal.library.PollerProvider with
      duppy.io.nio.internal.poll.NioPollerProvider;
}
