/** An ordinary Spring Boot service. Only {@code DuppyConfiguration} knows of Duppy. */
@NullMarked
package duppy.web.shop;

import org.jspecify.annotations.NullMarked;
