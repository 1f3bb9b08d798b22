import org.jspecify.annotations.NullMarked;

/** Gives each request to a servlet container a priority, and sheds load. */
@NullMarked
module duppy.servlet {
  requires transitive duppy.api;
  requires transitive jakarta.servlet;

  exports duppy.servlet;
}
