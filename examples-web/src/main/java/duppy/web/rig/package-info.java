/** The processes that the shop's tests and its benchmark start. This needs only the JDK. */
@NullMarked
package duppy.web.rig;

import org.jspecify.annotations.NullMarked;
