/**
 * Write-once cells that compose without blocking, and a single-threaded schedule to run them on.
 */
package duppy.api.ivar;
