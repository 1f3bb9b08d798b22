/** Micrometer meters for a scheduler. */
package duppy.micrometer;
