/**
 * What a module implements to provide a pool or channel readiness, and the support that it gets.
 */
package duppy.api.spi;
