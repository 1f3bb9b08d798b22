/** What a module implements to provide a pool. */
package duppy.api.spi;
