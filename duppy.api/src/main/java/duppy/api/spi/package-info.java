/** What a module implements to provide a pool or channel readiness. */
package duppy.api.spi;
