/**
 * How sockets use their scheduler: time, steps that leave the worker, and yielding. Any thread may
 * call in. It imports no other package of this module.
 */
package duppy.io.nio.internal.scheduling;
