package duppy.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Puts a handler or a job in a tier, such as {@code bulk}.
 *
 * <p>A request to a marked handler waits at that tier's gate before its arguments are read, and may
 * be refused. A call of any other bean's marked method waits there before its transaction begins,
 * and is never refused. A call that is inside a tier already takes the new rank, and does not wait.
 *
 * <p>A method's tier goes before its class's. Jobs are marked by a proxy, as transactions are, so
 * neither the class nor the method may be final, and a bean's calls of its own methods are not
 * seen. Handlers need no proxy.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Tier {
  /**
   * {@return {@code critical}, {@code normal}, {@code bulk} or a name under {@code duppy.tiers}} An
   * unknown name stops the application's start.
   */
  String value();
}
