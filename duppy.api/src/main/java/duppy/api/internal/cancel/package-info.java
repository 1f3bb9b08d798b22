/**
 * Regions of code that a timeout or a scope can cancel, or that a shield protects. Their thread
 * enters and leaves them; any thread cancels. It imports {@code wait} and below.
 */
@NullMarked
package duppy.api.internal.cancel;

import org.jspecify.annotations.NullMarked;
