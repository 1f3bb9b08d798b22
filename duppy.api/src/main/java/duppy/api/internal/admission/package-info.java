/**
 * Who gets in: new work past the limits, and ready jobs into places and slots. It starts and wakes
 * no thread. It imports {@code runner} and below.
 */
package duppy.api.internal.admission;
