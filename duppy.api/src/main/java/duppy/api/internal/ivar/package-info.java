/**
 * Write-once cells. Any thread fills and waits. It imports {@code runner} and below, only to learn
 * how the caller of {@code join} may wait.
 */
package duppy.api.internal.ivar;
