/**
 * Regions of code that a timeout or a scope can cancel, or that a shield protects. Their thread
 * enters and leaves them; any thread cancels. It imports {@code wait} and below.
 */
package duppy.api.internal.cancel;
