/**
 * What the engine asks of the machine: time, threads, sleep, locks and pollers. Any thread uses it.
 * It imports {@code jdk} and below.
 */
package duppy.api.internal.platform;
