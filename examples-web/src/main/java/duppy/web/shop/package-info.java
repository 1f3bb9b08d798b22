/** An ordinary Spring Boot service. Its code knows Duppy by one {@code @Tier}. */
@NullMarked
package duppy.web.shop;

import org.jspecify.annotations.NullMarked;
