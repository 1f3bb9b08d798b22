/**
 * Beans that the benchmark adds to the shop's JVM, to make contenders that the shop has no option
 * for. They may use only the shop's libraries and Netflix's.
 */
package duppy.benchmarks.web.beans;
