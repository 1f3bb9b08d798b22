/**
 * The Spring Boot starter. Mark what can wait with {@link duppy.spring.Tier}, and the rest is
 * served first.
 */
@NullMarked
package duppy.spring;

import org.jspecify.annotations.NullMarked;
